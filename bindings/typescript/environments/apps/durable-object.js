import { DurableObject } from "cloudflare:workers";
import { Gatewright, Policy } from "gatewright";
import { CALL, POLICY } from "./job.js";

function storeIn(storage) {
  const { kv } = storage;
  const revision = () => kv.get("revision") ?? 0;
  return {
    revision,
    load: () => ({
      revision: revision(),
      records: Array.from(kv.list({ prefix: "/" }), ([key, value]) => [key.slice(1), value]),
    }),
    async commit(expected, changes) {
      if (revision() !== expected) return false;
      storage.transactionSync(() => {
        for (const [key, value] of changes) {
          if (value === null) kv.delete(`/${key}`);
          else kv.put(`/${key}`, value);
        }
        kv.put("revision", expected + 1);
      });
      await storage.sync();
      return true;
    },
  };
}

export class Approvals extends DurableObject {
  #gw = Gatewright.open({ policy: Policy.parse(POLICY), store: storeIn(this.ctx.storage) });

  async submit() {
    return (await this.#gw).submit(CALL);
  }

  async approve(pending_id) {
    return (await this.#gw).decide({ pending_id, approver_id: "ana", decision: "approve" });
  }

  async resume(execution_id) {
    let ran = false;
    const { status } = await (await this.#gw).resume(execution_id, () => {
      ran = true;
    });
    return { status, ran };
  }
}

export default {
  async fetch(request, { APPROVALS }) {
    const [, method, id] = new URL(request.url).pathname.split("/");
    return Response.json(await APPROVALS.getByName("shop")[method](id));
  },
};
