import codingAgent from "../../../examples/policies/coding-agent/policy.yaml?raw";
import codingAgentTests from "../../../examples/policies/coding-agent/tests.yaml?raw";
import purchasing from "../../../examples/policies/purchasing/policy.yaml?raw";
import purchasingTests from "../../../examples/policies/purchasing/tests.yaml?raw";
import refunds from "../../../examples/policies/refunds/policy.yaml?raw";
import refundsTests from "../../../examples/policies/refunds/tests.yaml?raw";
import { BLANK, type Workspace } from "../state/workspace";
import payments from "./payments.yaml?raw";
import paymentsTests from "./payments-tests.yaml?raw";

/** A call worth trying, with its arguments as a model would write them. */
export interface Sample {
  label: string;
  tool: string;
  args: string;
}

export interface Example {
  title: string;
  workspace: Partial<Workspace>;
  samples: Sample[];
}

function sample(label: string, tool: string, args: object | string): Sample {
  return { label, tool, args: typeof args === "string" ? args : JSON.stringify(args, null, 2) };
}

const pay = (label: string, payee: string, amount: unknown) =>
  sample(label, "payments.send", { payee, amount, currency: "EUR" });
const order = (label: string, supplier: string, max_total: number) =>
  sample(label, "erp.purchase_orders.create", { supplier, max_total });
const refund = (label: string, amount: string, more = {}) =>
  sample(label, "refunds.create", { order_id: "0042", amount, ...more });

export const EXAMPLES: [Example, ...Example[]] = [
  {
    title: "Payments",
    workspace: {
      policy: payments,
      tests: paymentsTests,
      baseline: payments.replace("gt: 1000", "gt: 200").replace(/ {2}- id: blocked.*?\n\n/s, ""),
      agent: "accounts",
      on_behalf_of: "lee",
      action: "account.close",
      requested_approver: "role:finance",
      step: "close_books",
      values: '{ "month": "March" }',
    },
    samples: [
      pay("Large payment", " Acme Ltd ", "12500"),
      pay("Small payment", "Acme Ltd", 240),
      pay("Look-alike payee", "SHADY Holdings", 40),
      sample(
        "Amount given twice",
        "payments.send",
        '{\n  "payee": "Acme Ltd",\n  "amount": 1, "amount": 90000,\n  "currency": "EUR"\n}',
      ),
    ],
  },
  {
    title: "Coding agent",
    workspace: {
      policy: codingAgent,
      tests: codingAgentTests,
      agent: "coder",
      on_behalf_of: "lee",
    },
    samples: [
      sample("Chained command", "shell", { command: "git status && touch x" }),
      sample("Look around", "shell", { command: "git status && ls src" }),
      sample("Git hook", "write_file", { path: "src/../.git/hooks/pre-commit", content: "" }),
      sample("Disguised host", "fetch", { url: "https://docs.example.com@other.example/" }),
    ],
  },
  {
    title: "Purchasing",
    workspace: {
      policy: purchasing,
      tests: purchasingTests,
      agent: "purchasing",
      on_behalf_of: "lee",
    },
    samples: [
      order("Two approvers", "Acme Fasteners", 75000),
      order("Routine order", "Acme Fasteners", 800),
      order("New supplier", "Harbour Steel", 800),
      sample("Cancellation", "erp.purchase_orders.cancel", {}),
    ],
  },
  {
    title: "Refunds",
    workspace: {
      policy: refunds,
      tests: refundsTests,
      agent: "support",
      context:
        '{\n  "order": { "refundable": "250.00" },\n  "customer": { "refunds_this_year": 1 }\n}',
    },
    samples: [
      refund("Another account", "40.00", { iban: "XX00 1234 5678" }),
      refund("Small refund", "40.00"),
      refund("More than was paid", "250.01"),
    ],
  },
  {
    title: "Blank",
    workspace: {
      policy: "version: 1\n\nrules:\n  - id: first-rule\n    tool: my_tool\n    effect: allow\n",
      tool: "my_tool",
    },
    samples: [],
  },
];

export function workspaceOf({ title, workspace, samples }: Example): Workspace {
  const { policy, agent, on_behalf_of, context } = { ...BLANK, ...workspace };
  const oneLine = (json: string) => json.replace(/\n */g, " ");
  const caller = [
    `"agent": "${agent}"`,
    on_behalf_of && `"on_behalf_of": "${on_behalf_of}"`,
    context && `"context": ${oneLine(context)}`,
  ].filter(Boolean);
  const calls = samples.map(
    ({ tool, args }) => `{ "tool": "${tool}", "args": ${oneLine(args)}, ${caller.join(", ")} }\n`,
  );
  const { tool, args } = samples[0] ?? BLANK;
  return {
    ...BLANK,
    tool,
    args,
    baseline: policy,
    calls: calls.join(""),
    example: title,
    ...workspace,
  };
}
