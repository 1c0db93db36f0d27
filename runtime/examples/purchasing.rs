//! A large order waits for a person, is approved, and runs once though it is resumed twice.

use gatewright::gating::{Decide, Pending, Submit, ToolFailure};
use gatewright::{Gatewright, Options, Policy, Running};
use serde_json::{Value, json};

const POLICY: &str = "
rules:
  - tool: orders.create
    when:
      args.max_total: { gt: 1000 }
    effect: require_approval
    gate:
      approvers: [ana]
      message: Order up to {{ args.max_total | number_format }} from {{ args.supplier }}?
  - { tool: orders.create, effect: allow }
";

fn create_order(call: Running<'_>) -> Result<Value, ToolFailure> {
    println!("placing the order {}", call.args);
    Ok(json!({ "order_id": "PO-1" }))
}

fn main() -> gatewright::Result<()> {
    // `Options::for_file("policy.yaml")` would keep the state on disk.
    let gw = Gatewright::open(Options::in_memory(Policy::parse(POLICY, None)?))?;

    let args = json!({ "supplier": "Acme", "max_total": 12500 });
    let order = gw.run(Submit::new("orders.create", args, "purchasing"), create_order)?;
    println!("{}", order.status);

    for gate in gw.execute(Pending::default())? {
        println!("{}", gate.message.unwrap_or(gate.action));
        gw.execute(Decide {
            pending_id: gate.pending_id.into(),
            approver_id: "ana".into(),
            decision: "approve".into(),
            ..Decide::default()
        })?;
    }

    for _ in 0..2 {
        println!("{}", gw.resume(order.execution_id, create_order)?.status);
    }
    Ok(())
}
