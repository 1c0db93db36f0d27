import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { approve, backends, open, refusal } from "./fixtures.mjs";

const agent = "support";

describe.for(backends)("guard on %s", ([, sdk]) => {
  test("a zod schema is enforced, and its types are rebuilt", async () => {
    const gw = await open(sdk);
    const input = z.object({
      amount: z.number(),
      to: z.email(),
      on: z.iso.date().transform((day) => new Date(day)),
      note: z.string().default("none"),
    });
    const body = vi.fn(() => "sent");
    const refund = gw.guard({ tool: "refund", input, agent }, body);
    const args = { amount: "500", to: "lee@corp.test", on: "2026-01-02" };

    const denied = await refund({ ...args, to: "lee", extra: 1 });
    expect(new Set(denied.input_errors.map(({ path }) => path))).toEqual(
      new Set(["/extra", "/to"]),
    );
    const held = await refund(args, { on_behalf_of: "lee" });
    await approve(gw, held);
    expect(await refund.resume(held.execution_id)).toMatchObject({ result: "sent" });
    expect(body.mock.calls.map(([parsed]) => parsed)).toEqual([
      { amount: 500, to: "lee@corp.test", on: new Date("2026-01-02"), note: "none" },
    ]);
  });

  test("a refinement that fails ends the call as failed, unrun", async () => {
    const gw = await open(sdk);
    const body = vi.fn();
    const input = z.object({ amount: z.number().refine((n) => n % 2 === 0, "must be even") });
    expect(await gw.guard({ tool: "refund", input, agent }, body)({ amount: 3 })).toMatchObject({
      status: "failed",
      code: "invalid_arguments",
      message: "amount: must be even",
    });
    expect(body).not.toHaveBeenCalled();
  });

  test("JSON Schema is registered with the tool's other settings", async () => {
    const gw = await open(sdk);
    const input = { type: "object", properties: { q: { type: "string" } } };
    const search = gw.guard({ tool: "search", input, kind: "read", agent }, ({ q }) => [q]);
    expect((await search({ q: "bolts" })).result).toEqual(["bolts"]);
    expect(await gw.tools(agent)).toContainEqual(
      expect.objectContaining({ name: "search", kind: "read", input }),
    );
  });

  test("one tool's function never runs on another's approval", async () => {
    const gw = await open(sdk);
    const body = vi.fn();
    const held = await gw.submit({ tool: "refund", args: { amount: 500 }, agent });
    await approve(gw, held);
    await expect(gw.guard("pay", body).resume(held.execution_id)).rejects.toEqual(
      refusal("invalid_request", "`refund`"),
    );
    expect(body).not.toHaveBeenCalled();
    expect((await gw.status(held.execution_id)).status).toBe("approved");
  });

  test("a schema that cannot be enforced lets nothing run", async () => {
    const gw = await open(sdk);
    const body = vi.fn();
    const guard = (input) => gw.guard({ tool: "search", input, agent }, body);
    expect(() => guard(z.object({ on: z.date() }))).toThrow(refusal("invalid_schema", "zod"));
    await expect(guard({ type: "objet" })({})).rejects.toEqual(refusal("invalid_schema"));
    expect(() => gw.guard({ tool: "a", schema: {} }, body)).toThrow(refusal("invalid_request"));
    expect(body).not.toHaveBeenCalled();
  });
});
