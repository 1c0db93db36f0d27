# A shipping workflow. The host runs the steps; Gatewright holds the gate.
version: 1
steps:
  pack: { trust: auto }
  release:
    trust: human_confirmed
    gate:
      message: "Ship order {{ order.id }} to {{ order.city | upper }}?"
      choices: [ship, hold]
      approvers: [ana]
      resolution_messages: { ship: Shipping now., hold: Held for review. }
      timeout_seconds: 3600
      on_expiry: settle_default
      default_choice: hold
      reminder_seconds: 1800
    abort_unless: ship
    abort_message: The order was held.
  label: { trust: auto }
