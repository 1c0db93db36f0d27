// Audit entries, in words.

import { h } from "./dom.js";
import { moment, name, phrase, toneOf } from "./parts.js";

/** @import { EventType, GatingAuditEntry } from "wire" */

/** @type {Partial<Record<EventType, string>>} Any other event goes by its own name. */
const TITLES = {
  call_allowed: "Allowed",
  call_denied: "Denied",
  pending_created: "Approval required",
  approval_decided: "Approved",
  rejection_decided: "Rejected",
  escalation_decided: "Escalated",
  call_claimed: "Checked again and sent",
  approval_notification: "Notification",
};

/** @param {GatingAuditEntry} entry */
function titleOf({ event_type, outcome }) {
  if (event_type === "call_completed") return phrase(outcome);
  if (event_type === "call_reconciled") return `Reconciled as ${outcome}`;
  return TITLES[event_type] ?? phrase(event_type);
}

/** @param {GatingAuditEntry} entry */
function particulars({ detail }) {
  const { deciding_principal, approver_id, disposition } = detail;
  const parts = {
    by: deciding_principal,
    as: approver_id !== deciding_principal && approver_id,
    for: detail.requested_approver,
    rule: detail.rule,
    code: detail.code,
    through: detail.route_id,
    outcome: disposition,
  };
  return Object.entries(parts).flatMap(([label, value]) =>
    value ? h("span", "", `${label} `, name(value)) : [],
  );
}

/** @param {GatingAuditEntry} entry */
function subject({ actor_id, detail, execution_id, pending_id }) {
  const href = execution_id ? `#/executions/${execution_id}` : `#/gates/${pending_id}`;
  return [
    name(detail.action ?? detail.name),
    h("span", "", "from ", name(actor_id)),
    (execution_id ?? pending_id) && h("a", { href }, "Open"),
  ];
}

/**
 * @param {GatingAuditEntry[]} entries
 * @param {{ namesSubjects?: boolean }} options
 */
export function timeline(entries, { namesSubjects = false } = {}) {
  const rows = entries.map((entry) =>
    h(
      "li",
      "",
      h("span", `dot ${toneOf(entry.outcome)}`),
      h("strong", "", titleOf(entry)),
      h("span", "faint when", moment(entry.timestamp_ms)),
      h("p", "faint row", namesSubjects && subject(entry), particulars(entry)),
      entry.detail.reason && h("q", "", entry.detail.reason),
    ),
  );
  return h("ol", "card timeline", rows);
}
