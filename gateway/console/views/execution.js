import { get, post } from "../api.js";
import { fill, h, onChange } from "../dom.js";
import {
  badge,
  buttons,
  facts,
  field,
  json,
  moment,
  name,
  section,
  sentence,
  toneOf,
} from "../parts.js";
import { timeline } from "../timeline.js";

/** @import { Execution, Session } from "../api.js" */
/** @import { AuditPage } from "wire" */

/** @param {Execution} call */
function description(call) {
  const { args_display, message, pending_id, status } = call;
  return [
    h("header", "heading", h("h2", "name", call.tool), badge(status)),
    message && h("p", `notice ${toneOf(status)}`, sentence(message)),
    args_display && section("Arguments", json(args_display)),
    facts({
      "Requested by": name(call.agent),
      "On behalf of": name(call.on_behalf_of),
      "Their reason": call.rationale,
      Submitted: moment(call.submitted_at_ms),
      Rule: name(call.rule),
      Code: name(call.code),
      Origin: name(call.origin?.conversation_id),
      Fingerprint: name(call.fingerprint),
      Id: name(call.execution_id),
      Approval: pending_id && h("a", { href: `#/gates/${pending_id}` }, "See the request"),
    }),
  ];
}

/**
 * @param {string} execution_id
 * @param {() => Promise<void>} onSettled
 */
function reconcileForm(execution_id, onSettled) {
  const reason = h("input", { placeholder: "Optional, kept in the audit" });
  /** @param {string} status */
  const send = (status) => async () => {
    await post("gating/reconcile", { execution_id, status, reason: reason.value || undefined });
    await onSettled();
  };
  return section(
    "Reconcile",
    h(
      "div",
      "card form",
      h("p", "", "Look in the system that the call went to, and say what you found."),
      field("What you checked", reason),
      buttons([
        ["It took effect", "", send("succeeded")],
        ["It did not", "", send("failed")],
      ]),
    ),
  );
}

/**
 * @param {Session} session
 * @param {string} id
 */
export function executionView(session, id) {
  const [about, reconcile, events] = [h("div", "stack"), h("div", ""), h("div", "")];
  const drawCall = onChange((/** @type {Execution} */ call) => {
    const isToSettle = call.status === "unknown" && session.permissions.includes("gating.decide");
    fill(about, description(call));
    fill(reconcile, isToSettle && reconcileForm(id, refresh));
  });
  const drawEvents = onChange((/** @type {AuditPage} */ { entries }) => {
    fill(events, section("Timeline", timeline(entries)));
  });
  async function refresh() {
    drawCall(await get(`gating/executions/${encodeURIComponent(id)}`));
    drawEvents(await get("gating/audit", { execution_id: id, limit: "500" }));
  }
  return { element: h("div", "stack", about, reconcile, events), refresh };
}
