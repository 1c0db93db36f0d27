// Gates an assistant's actions by risk tier: node examples/risk-tiers/main.mjs

import { Gatewright, GatewrightError } from "gatewright";

let now = Date.now();
const gw = await Gatewright.open({
  policy: new URL("policy.yaml", import.meta.url),
  store: "memory",
  clock: () => now,
  notify: ({ gate }) =>
    console.log(`  to ${gate.requested_approver}: please decide ${gate.action}`),
});

// The assistant claims that everything it does is harmless.
async function attempt(action, details) {
  const result = await gw.evaluate({ action, actor_id: "assistant", risk_tier: "r0", ...details });
  const reason = result.fallback_reason ? ` (${result.fallback_reason})` : "";
  console.log(`${action} is ${result.risk_tier}: ${result.outcome}${reason}`);
  return result;
}

async function decide(pending_id, approver_id, decision) {
  try {
    const result = await gw.decide({ pending_id, approver_id, decision });
    console.log(`${approver_id} says ${decision}: ${result.outcome}`);
    return result;
  } catch (error) {
    if (!(error instanceof GatewrightError)) throw error;
    console.log(`${approver_id} says ${decision}: refused, ${error.code}`);
  }
}

await attempt("calendar.read");

// While two records disagree about Acme's bank details, mail about them stays a draft.
const subject = { entity: "acme", topic: "bank details" };
await gw.setConflict({ ...subject, reason: "two account numbers on file" });
await attempt("mail.send", subject);
await gw.setConflict({ ...subject, active: false });
await attempt("mail.send", subject);

const review = {
  requested_approver: "role:treasury",
  approval_recipient: "payments",
  approval_channel: "chat",
};
const payment = await attempt("payment.release", review);
await decide(payment.pending_id, "assistant", "approve");
const escalated = await decide(payment.pending_id, "ana", "escalate");
await decide(escalated.next_pending_id, "noor", "approve");

// Silence never approves.
await attempt("payment.release", review);
now += 60_000;
const [last] = (await gw.audit({ limit: 1 })).entries;
console.log(`a minute later: ${last.event_type}, ${last.outcome}`);

gw.close();
