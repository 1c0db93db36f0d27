import { get } from "../api.js";
import { h } from "../dom.js";
import { badge, name, pagedList, phrase, requester, time } from "../parts.js";

/** @import { Execution } from "../api.js" */
/** @import { Status } from "wire" */

/** @type {Status[]} */
const STATUSES = [
  "unknown",
  "pending_approval",
  "approved",
  "running",
  "succeeded",
  "failed",
  "denied",
  "rejected",
  "expired",
];

/** @param {Execution} call */
function row(call) {
  return h(
    "a",
    { href: `#/executions/${call.execution_id}` },
    h("strong", "name", call.tool),
    h("span", "faint aside", time(call.submitted_at_ms), badge(call.status)),
    h(
      "p",
      "faint row",
      h("span", "", "from ", requester({ actor: call.agent, person: call.on_behalf_of })),
      name(call.code),
    ),
  );
}

/** @param {string | undefined} status */
export function executionsView(status) {
  /** @param {Execution | undefined} last */
  const read = (last) => get("gating/executions", { status, after: last?.execution_id });
  const { element, refresh } = pagedList(read, row, "There is no such call.");
  const filters = [undefined, ...STATUSES].map((each) => {
    const onclick = () => location.assign(each ? `#/status/${each}` : "#/executions");
    const label = each === "unknown" ? "To reconcile" : phrase(each ?? "all");
    return h("button", { onclick, ariaPressed: String(each === status) }, label);
  });
  return { element: h("div", "stack", h("div", "chips", filters), element), refresh };
}
