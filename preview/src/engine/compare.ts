import { type CallChange, type CallReport, canonicalize, type Edit } from "gatewright";
import { type Attempt, attempt } from "./attempt";
import { borrow, load, type Source } from "./inputs";

const LONGEST_QUOTE = 300;

/** Its values are JSON text. */
export type ShownEdit = Edit & Record<"before" | "after", string | null>;
/** `text` is the start of its line in the log. */
export type ShownChange = CallChange & { text: string };

export interface Comparison {
  edits: ShownEdit[];
  calls: Omit<CallReport, "changes"> & { changes: ShownChange[] };
}

/** `file` is the one that a failure is about. */
export async function compare(
  baseline: Source,
  policy: Source,
  log: string,
): Promise<Attempt<Comparison> & { file: "policy" | "baseline" }> {
  const loading = await attempt(() => load(policy));
  if (loading.failure) return { ...loading, file: "policy" };

  const compared = await attempt(() => {
    const diff = borrow(baseline, (before) => before.diff(load(policy), { calls: log }));
    const json = (value: unknown) => (value === null ? null : canonicalize(value));
    const edits = diff.edits.map((edit) => ({
      ...edit,
      before: json(edit.before),
      after: json(edit.after),
    }));
    const calls = diff.calls as CallReport;
    const lines = log.split("\n");
    const changes = calls.changes.map((change) => ({
      ...change,
      text: lines[change.line - 1]?.slice(0, LONGEST_QUOTE) ?? "",
    }));
    return { edits, calls: { ...calls, changes } };
  });
  return { ...compared, file: "baseline" };
}
