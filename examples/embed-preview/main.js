import { GatewrightError, Policy } from "gatewright";

function preview(text, call) {
  let policy;
  try {
    policy = Policy.parse(text);
    const { effect, rule, message } = policy.check(call);
    return `${effect} by ${rule ?? "default"}\n${message ?? ""}`;
  } catch (error) {
    if (!(error instanceof GatewrightError)) throw error;
    const problems = error.diagnostics.map(({ line, message }) => `line ${line}: ${message}`);
    return problems.join("\n") || error.message;
  } finally {
    policy?.close();
  }
}

const form = document.querySelector("form");
const { policy, tool, args, verdict } = form.elements;

function update() {
  verdict.value = preview(policy.value, { tool: tool.value, args_json: args.value });
}

form.addEventListener("input", update);
update();
