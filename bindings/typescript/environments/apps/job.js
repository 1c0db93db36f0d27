// What every environment must do, with no plugin, setting or init call.

import { backendName, Gatewright, Policy } from "gatewright";

export const POLICY = "rules: [{ tool: refund, effect: require_approval }]";
export const CALL = { tool: "refund", args: { amount: 500 }, agent: "support" };

export async function job() {
  const gw = await Gatewright.open({ policy: Policy.parse(POLICY), store: "memory" });
  const { pending_id, execution_id } = await gw.submit(CALL);
  await gw.decide({ pending_id, approver_id: "ana", decision: "approve" });
  let runs = 0;
  await gw.resume(execution_id, () => runs++);
  const { status, fingerprint } = await gw.resume(execution_id, () => runs++);
  gw.close();
  return `${backendName()}: ${status}, ran ${runs}, ${fingerprint.slice(0, 16)}`;
}
