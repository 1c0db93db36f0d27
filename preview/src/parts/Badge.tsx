import type { Effect } from "gatewright";
import type { IconName } from "./Icon";
import { phrase } from "./Text";

export type Tone = "good" | "wait" | "bad" | "plain";

export const EFFECTS: Record<Effect, { label: string; icon: IconName }> = {
  allow: { label: "Allowed", icon: "check" },
  require_approval: { label: "Needs approval", icon: "person" },
  deny: { label: "Denied", icon: "cross" },
};

const TONES: [Tone, string[]][] = [
  [
    "good",
    ["allow", "allowed", "allowed_with_audit", "approved", "succeeded", "answered", "stricter"],
  ],
  ["wait", ["require_approval", "pending_approval", "unknown", "looser"]],
  ["bad", ["deny", "denied", "rejected", "failed", "expired", "aborted", "safe_draft"]],
];

/** The colour of an effect, a status or an outcome. */
export function toneOf(word: string): Tone {
  return TONES.find(([, words]) => words.includes(word))?.[0] ?? "plain";
}

export function Badge({ word }: { word: string }) {
  const label = Object.hasOwn(EFFECTS, word) ? EFFECTS[word as Effect].label : phrase(word);
  return <span class={`badge ${toneOf(word)}`}>{label}</span>;
}
