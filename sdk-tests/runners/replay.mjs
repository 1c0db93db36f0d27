// Replays a transcript through the public SDK. It uses nothing of Node's, so a browser can run it.

const FLOATS = { NaN: Number.NaN, Infinity: Infinity, "-Infinity": -Infinity };

function untag(_key, value) {
  if (typeof value !== "object" || value === null || Object.keys(value).length !== 1) return value;
  if (Object.hasOwn(value, "$integer")) return BigInt(value.$integer);
  if (Object.hasOwn(value, "$float")) return FLOATS[value.$float] ?? Number(value.$float);
  if (Object.hasOwn(value, "$utf16")) return String.fromCharCode(...value.$utf16);
  return value;
}

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** The state of one case. */
class Player {
  #sdk;
  #policy;
  #gatewright;
  #now;
  #ran;
  #notified;

  constructor(sdk) {
    this.#sdk = sdk;
  }

  /** What a step gave, in the form of its `expect`. */
  async play({ op, now_ms, request }) {
    [this.#now, this.#ran, this.#notified] = [now_ms, [], []];
    const seen = {};
    try {
      seen.answer = (await this.#perform(op, request)) ?? null;
    } catch (error) {
      if (!(error instanceof this.#sdk.GatewrightError)) throw error;
      seen.error = error;
    }
    if (this.#ran.length > 0) seen.ran = this.#ran;
    if (this.#notified.length > 0) seen.notified = this.#notified;
    return this.#sdk.canonicalize(seen);
  }

  close() {
    this.#policy?.close();
    this.#gatewright?.close();
  }

  /** A function that notes its parameter, then behaves as the transcript says. */
  #behaving(behaviour, note = () => {}) {
    if (behaviour == null) return undefined;
    return (parameter) => {
      note(parameter);
      if (!behaviour.raises) return behaviour.returns;
      const { code, message } = behaviour.raises;
      throw code == null ? new Error(message) : new this.#sdk.ToolError(code, message);
    };
  }

  async #perform(op, request) {
    const gatewright = this.#gatewright;
    const clock = () => this.#now;
    switch (op) {
      case "canonicalize":
      case "fingerprint":
        return this.#sdk[op](request.value, { normalize: request.normalize });
      case "advise":
        return this.#sdk.advise(request.outcome);
      case "verify_grant":
        return this.#sdk.verifyGrant(request, { clock });
      case "parse": {
        const { text, ...options } = request;
        this.#policy = this.#sdk.Policy.parse(text, options);
        return { version: this.#policy.version, warnings: this.#policy.warnings };
      }
      case "check":
        return this.#policy.check(request);
      case "lint_text": {
        const { text, ...options } = request;
        return this.#sdk.Policy.lintText(text, options);
      }
      case "policy_schema":
        return this.#sdk.Policy.schema();
      case "policy.test": {
        const { text, ...options } = request;
        return this.#policy.test(text, options);
      }
      case "policy.diff": {
        const { text, ...options } = request;
        return this.#policy.diff(this.#sdk.Policy.parse(text), options);
      }
      case "policy.mask": {
        const { text, format } = request.baseline ?? {};
        const baseline = text && this.#sdk.Policy.parse(text, { format });
        return this.#policy.mask({ ...request, baseline });
      }
      case "open":
        this.#gatewright = await this.#sdk.Gatewright.open({
          ...request,
          clock,
          policy: request.policy ? this.#policy : undefined,
          notify: this.#behaving(request.notify, (sent) => this.#notified.push(sent)),
          conflict_lookup: this.#behaving(request.conflict_lookup),
        });
        return gatewright?.close();
      case "run":
      case "resume": {
        const { does, ...call } = request;
        const tool = this.#behaving(does ?? {}, (args) => this.#ran.push(args));
        return gatewright[op](call, tool);
      }
      case "set_policy":
        return gatewright.setPolicy(this.#policy, request);
      case "policy":
        return { version: (await gatewright.policy()).version };
      case "wait":
      case "wait_for_gate":
        return gatewright[camelCase(op)](request, 0);
      default:
        return op.startsWith("policy.")
          ? this.#policy[camelCase(op.slice("policy.".length))](request)
          : gatewright[camelCase(op)](request);
    }
  }
}

/** Gives the number of steps played, and the first step that differed in each case. */
export async function replay(sdk, transcripts) {
  const differences = [];
  let played = 0;
  for (const line of transcripts.split("\n").filter(Boolean)) {
    const { name, steps } = JSON.parse(line, untag);
    const player = new Player(sdk);
    for (const [index, step] of steps.entries()) {
      const actual = await player.play(step);
      played++;
      if (actual === step.expect) continue;
      differences.push({ name, step: index, op: step.op, expected: step.expect, actual });
      break;
    }
    player.close();
  }
  return { played, differences };
}
