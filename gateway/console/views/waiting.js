import { get } from "../api.js";
import { h } from "../dom.js";
import { name, pagedList, requester, time } from "../parts.js";

/** @import { GatingPendingEntry } from "wire" */

/** @param {GatingPendingEntry} gate */
export function deciders({ approvers, self_confirm, on_behalf_of }) {
  if (self_confirm) return name(on_behalf_of);
  return name(approvers.join(", ")) || "anyone who has no part in it";
}

/** @param {GatingPendingEntry} gate */
function row(gate) {
  const { deadline_at_ms, message, quorum, votes } = gate;
  return h(
    "a",
    { href: `#/gates/${gate.pending_id}` },
    h("strong", "name", gate.action),
    h(
      "span",
      "faint aside",
      quorum > 1 && h("span", "badge wait", `${votes.length} of ${quorum}`),
      deadline_at_ms !== null && h("span", "", "due ", time(deadline_at_ms)),
    ),
    h("p", "brief", message ?? name(gate.args_display ?? gate.preview_display ?? gate.rationale)),
    h(
      "p",
      "faint row",
      h("span", "", "from ", requester({ actor: gate.actor_id, person: gate.on_behalf_of })),
      h("span", "", "approver: ", deciders(gate)),
    ),
  );
}

export function waitingView() {
  /** @param {GatingPendingEntry | undefined} last */
  const read = (last) => get("gating/pending", { after: last?.pending_id });
  return pagedList(read, row, "Nothing waits for a person.");
}
