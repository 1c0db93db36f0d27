import { get } from "../api.js";
import { fill, h, onChange } from "../dom.js";
import { name, problem, section, sentence, toneOf } from "../parts.js";
import { timeline } from "../timeline.js";

/** @import { AuditPage, Verification } from "wire" */

/** @param {Verification} verification */
function verdict({ status, message, entries, checkpoint }) {
  return h(
    "div",
    `notice ${toneOf(status)}`,
    h("strong", "", `The audit is ${status}.`),
    message ? ` ${sentence(message)}.` : ` Each of its ${entries} entries follows from the last.`,
    h("p", "faint", `Checked up to entry ${checkpoint.sequence}, `, name(checkpoint.hash)),
  );
}

export function auditView() {
  const [chain, events] = [
    h("div", "", h("p", "notice plain", "Checking the audit…")),
    h("div", ""),
  ];
  const draw = onChange((/** @type {AuditPage} */ { entries }) => {
    fill(events, section("Latest entries", timeline(entries.reverse(), { namesSubjects: true })));
  });
  // It reads every entry, so it is done once a visit.
  get("gating/verify")
    .then(verdict, problem)
    .then((found) => fill(chain, found));
  const refresh = async () => draw(await get("gating/audit", { limit: "100" }));
  return { element: h("div", "stack", chain, events), refresh };
}
