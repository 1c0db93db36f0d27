import { post } from "../api.js";
import { h } from "../dom.js";
import { buttons, field, indented, name, section } from "../parts.js";

/** @import { GateState } from "wire" */

/** @type {[string, number][]} */
const SPANS = [
  ["10 minutes", 600],
  ["1 hour", 3600],
  ["8 hours", 28_800],
  ["1 day", 86_400],
];

/** @param {number} longest in seconds */
function rememberChoice(longest) {
  const last = SPANS.find(([, seconds]) => seconds === longest) ?? [`${longest} seconds`, longest];
  const spans = [...SPANS.filter(([, seconds]) => seconds < longest), last];
  const options = spans.map(([label, seconds]) => new Option(`Also for ${label}`, `${seconds}`));
  return h("select", "", new Option("This call only", ""), options);
}

/**
 * @param {GateState} gate
 * @param {import("../api.js").Session} session
 * @param {() => Promise<void>} onDecided
 */
export function decisionForm(gate, session, onDecided) {
  const { choices, editable, remember_fields, remember_max_seconds } = gate;
  const reason = h("input", { placeholder: "Optional, kept in the audit" });
  const remember = remember_max_seconds === null ? null : rememberChoice(remember_max_seconds);
  const original = editable.length > 0 ? indented(gate.args_display ?? "") : "";
  const args = h("textarea", { value: original, rows: 8, spellcheck: false });
  const editor = h(
    "details",
    "",
    h("summary", "", "Edit the arguments"),
    field(`You may change ${editable.join(", ")}`, args),
  );

  /** @param {string} decision */
  const send = (decision) => async () => {
    const approval = {
      args_json: args.value === original ? undefined : args.value,
      remember_seconds: remember?.value ? Number(remember.value) : undefined,
    };
    const answer = { pending_id: gate.pending_id, decision, reason: reason.value || undefined };
    await post("gating/decide", { ...answer, ...(decision === "approve" && approval) });
    await onDecided();
  };
  const looks = new Map([
    ["approve", ["Approve", "primary"]],
    ["reject", ["Reject", "danger"]],
    ["escalate", ["Escalate", "quiet"]],
  ]);
  const offered = new Set(
    gate.quorum > 1 || gate.self_confirm ? choices : [...choices, "escalate"],
  );
  const actions = buttons(
    [...offered].map((choice) => {
      const [label, kind] = looks.get(choice) ?? [choice, ""];
      return [label, kind, send(choice)];
    }),
  );
  // Closing the editor would hide a change that is still sent, so it also undoes the change.
  editor.ontoggle = () => {
    if (!editor.open) args.value = original;
  };
  const sameAs =
    remember_fields.length > 0 ? `the same ${remember_fields.join(", ")}` : "any arguments";
  return section(
    "Your decision",
    h(
      "div",
      "card form",
      editable.length > 0 && editor,
      remember && field(`Approve later calls with ${sameAs}`, remember),
      field("Reason", reason),
      actions,
      h("p", "faint", "You decide as ", name(session.person), "."),
    ),
  );
}
