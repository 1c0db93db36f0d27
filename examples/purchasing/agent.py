"""A purchasing agent. Its large order waits until `approver.mjs` has approved it."""

from pathlib import Path

from gatewright import Gatewright, calling

# State is kept in .gatewright/policy.db, beside the policy.
gw = Gatewright(Path(__file__).with_name("policy.yaml"))
orders: list[str] = []


@gw.guard("erp.inventory.list", agent="purchasing")
def list_inventory() -> dict[str, int]:
    return {"bolts": 12}


@gw.guard("erp.purchase_orders.cancel", agent="purchasing")
def cancel_order(order_id: str) -> None:
    orders.remove(order_id)


@gw.guard("erp.purchase_orders.create", agent="purchasing")
def create_order(supplier: str, max_total: float) -> str:
    orders.append(f"PO-{len(orders) + 1}")
    return f"{orders[-1]} to {supplier}, up to {max_total:,.0f}"


with calling(on_behalf_of="lee"):
    listed = list_inventory()
    print(f"agent:    list the inventory: {listed.status}, {listed.result}")
    cancelled = cancel_order("PO-0")
    print(f"agent:    cancel an order: {cancelled.status}, {cancelled.message}")
    order = create_order("Acme", 12500)
    print(f"agent:    order for 12,500: {order.status}", flush=True)

gw.wait(order.execution_id, timeout=600)
for attempt in ("resume", "resume again"):
    outcome = gw.resume(order.execution_id, create_order)
    print(f"agent:    {attempt}: {outcome.status}, {outcome.result}")
print(f"agent:    orders placed: {len(orders)}")
