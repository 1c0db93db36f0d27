import { get } from "../api.js";
import { fill, h, onChange } from "../dom.js";
import { badge, facts, json, moment, name, phrase, section, time, toneOf } from "../parts.js";
import { decisionForm } from "./decision.js";
import { deciders } from "./waiting.js";

/** @import { GateState, Settlement } from "wire" */

/** @param {Settlement} settlement */
function ending(settlement) {
  const { approver_id, choice, code, next_pending_id, reason, resolution_message } = settlement;
  const verb = { approve: "Approved", reject: "Rejected", escalate: "Escalated" }[choice ?? ""];
  return h(
    "div",
    { className: `notice ${toneOf(settlement.outcome)}`, role: "status" },
    h("strong", "", verb ?? (choice ? ["Answered ", name(choice)] : phrase(code ?? "cancelled"))),
    approver_id && [" by ", name(approver_id)],
    [" ", time(settlement.settled_at_ms), ". "],
    next_pending_id && h("a", { href: `#/gates/${next_pending_id}` }, "Open the next request"),
    reason && h("q", "", reason),
    resolution_message && h("p", "", resolution_message),
  );
}

/** @param {GateState} gate */
function description(gate) {
  const { args_display, deadline_at_ms, execution_id, preview_display, quorum } = gate;
  const standing = gate.settlement?.outcome ?? "pending_approval";
  const votes = gate.votes.map(({ approver_id, choice, reason }) =>
    h("p", "", name(approver_id), ": ", choice, reason && h("q", "", reason)),
  );
  return [
    h(
      "header",
      "heading",
      h("h2", "name", gate.action),
      badge(gate.status === "escalated" ? gate.status : standing),
    ),
    gate.settlement && ending(gate.settlement),
    gate.message && h("p", "question", gate.message),
    gate.note && h("p", "notice plain", gate.note),
    args_display && section(gate.edited ? "Arguments, as edited" : "Arguments", json(args_display)),
    preview_display && section("Preview", json(preview_display)),
    facts({
      "Requested by": name(gate.actor_id),
      "On behalf of": name(gate.on_behalf_of),
      "Their reason": gate.rationale,
      Approver: deciders(gate),
      Votes: quorum > 1 && [h("p", "", `${votes.length} of ${quorum}`), ...votes],
      Owner: name(gate.owner),
      Rule: name(gate.rule),
      Deadline: !gate.settlement &&
        deadline_at_ms !== null && [moment(deadline_at_ms), ", ", time(deadline_at_ms)],
      "If nobody answers": name(gate.default_choice),
      Origin: name(gate.origin?.conversation_id),
      Fingerprint: name(gate.fingerprint),
      Execution:
        execution_id && h("a", { href: `#/executions/${execution_id}` }, "See its timeline"),
    }),
  ];
}

/**
 * @param {import("../api.js").Session} session
 * @param {string} id
 */
export function gateView(session, id) {
  const [about, decision] = [h("div", "stack"), h("div", "")];
  const draw = onChange((/** @type {GateState} */ gate) => {
    fill(about, description(gate));
    if (gate.status !== "open") fill(decision);
    else if (!session.permissions.includes("gating.decide")) {
      fill(decision, h("p", "notice plain", "You may view this request, but not decide it."));
    } else if (!decision.hasChildNodes()) fill(decision, decisionForm(gate, session, refresh));
  });
  const refresh = async () => draw(await get(`gating/gates/${encodeURIComponent(id)}`));
  return { element: h("div", "stack", about, decision), refresh };
}
