import { backend } from "./backend.js";
import { misuse } from "./errors.js";
import { expectFields, expectObject } from "./expect.js";
import type { Diagnostic, Explanation, Masked, PolicyDiff, TestReport } from "./generated.js";
import { dispatch, toRequest, toSource, writeArguments } from "./message.js";
import { Resource } from "./resource.js";
import { Tape } from "./tape.js";
import type { AnswerOf, CheckedCall, Location, RequestOf, Verdict } from "./types.js";
import { readVerdict } from "./verdict.js";

type Description = AnswerOf<"policy">;

export interface PolicyOptions {
  /** Unless stated, a file's extension decides, and text is read as YAML or JSON. */
  format?: Description["format"] | undefined;
  /** Tools and their input schemas, such as an MCP server's list. The policy's own win. */
  tools?: RequestOf<"set_policy">["tools"];
}

/** A log of calls for both policies to decide, and how many changed calls to list. */
export type DiffOptions = Pick<RequestOf<"diff">, "calls" | "limit">;

/** The texts to share, and another policy whose secret fields count too. */
export type MaskRequest = Omit<RequestOf<"mask">, "baseline"> & { baseline?: Policy | undefined };

const OPTIONS = ["format", "tools"];

/** The last four mean nothing to a check, but let one call serve `check` and `run`. */
const CALL_FIELDS = [
  "tool",
  "agent",
  "args",
  "args_json",
  "on_behalf_of",
  "context",
  "origin",
  "rationale",
  "idempotency_key",
  "tool_call",
] satisfies (keyof CheckedCall)[];

/** The handle and the description of a policy, for the rest of this package. */
export let openUp: (policy: unknown) => { resource: Resource; describe(): Description };

/** A loaded policy. It is immutable, and holds no state. */
export class Policy {
  readonly #resource: Resource;
  #description: Description | undefined;

  private constructor(resource: Resource) {
    if (!(resource instanceof Resource)) throw misuse("use Policy.parse or Policy.load");
    this.#resource = resource;
  }

  static {
    openUp = (policy) => {
      if (typeof policy !== "object" || policy === null || !(#resource in policy)) {
        throw misuse("expected a path, or a Policy from the same import as this Gatewright");
      }
      return { resource: policy.#resource, describe: () => policy.#describe() };
    };
  }

  /** Reads a policy's text. An error lists every problem in its `diagnostics`. */
  static parse(text: string | Uint8Array, options: PolicyOptions = {}): Policy {
    return Policy.#read(toSource(text, "a policy's text"), options);
  }

  /** Reads a policy file. */
  static load(location: Location, options: PolicyOptions = {}): Policy {
    const path = backend().toPath(location);
    return Policy.#read(backend().readPolicyFile(path), options, path);
  }

  /** Every error and warning in a policy's text, even if it does not load. */
  static lintText(text: string, options: PolicyOptions = {}): Diagnostic[] {
    expectFields(options, "a policy's options", OPTIONS);
    return dispatch({ op: "lint_text", request: { ...options, text }, now_ms: Date.now() });
  }

  /** The JSON Schema of a policy file, for editors. */
  static schema(): Record<string, unknown> {
    return dispatch({ op: "policy_schema", request: {}, now_ms: Date.now() });
  }

  static #read(text: string | Uint8Array, options: PolicyOptions, path?: string): Policy {
    expectFields(options, "a policy's options", OPTIONS);
    const { native, envelope } = backend();
    const tape = Tape.take()
      .source(text, envelope)
      .value({ ...options, path }, envelope);
    return new Policy(new Resource(tape.send(native.parsePolicy, undefined), "Policy"));
  }

  /** A hash of the policy's meaning, which comments, layout and format do not change. */
  get version(): string {
    return this.#describe().version;
  }

  get warnings(): Diagnostic[] {
    return this.#describe().warnings;
  }

  get text(): string {
    return this.#describe().text;
  }

  get format(): Description["format"] {
    return this.#describe().format;
  }

  #describe(): Description {
    this.#description ??= dispatch<Description>({ op: "describe", request: {} }, this.#resource);
    return this.#description;
  }

  /** Decides a call, as far as that needs no state. Nothing is recorded. */
  check(call: CheckedCall): Verdict {
    expectFields(call, "a call", CALL_FIELDS);
    const { native, arguments: limits } = backend();
    const tape = Tape.take()
      .name(call.tool, limits)
      .name(call.agent, limits)
      .optional(call.on_behalf_of, limits)
      .optional(call.context, limits);
    writeArguments(tape, call.args, call.args_json);
    return readVerdict(tape.send(native.check, this.#resource.handle));
  }

  /** The declared tools that some rule could let an agent run. */
  tools(agent?: string | RequestOf<"tools">): AnswerOf<"tools"> {
    return dispatch({ op: "tools", request: toRequest("agent", agent) }, this.#resource);
  }

  /** Decides a call as `check` does, and tells how. Secret fields are masked. */
  explain(call: CheckedCall): Explanation {
    expectFields(call, "a call", CALL_FIELDS);
    const { tool, agent, on_behalf_of, context, args, args_json } = call;
    const request = { tool, agent, on_behalf_of, context };
    return dispatch({ op: "explain", request }, this.#resource, { args, args_json });
  }

  /** Runs the text of a file of tests. A test that fails is in the report, and is not thrown. */
  test(text: string, options: Pick<PolicyOptions, "format"> = {}): TestReport {
    expectFields(options, "the options of `test`", ["format"]);
    return dispatch({ op: "test", request: { ...options, text } }, this.#resource);
  }

  /** The warnings, and mistakes such as a rule that no call can reach. */
  lint(): Diagnostic[] {
    return dispatch({ op: "lint", request: {} }, this.#resource);
  }

  /** What `after` changes in meaning and, given `calls` in JSON Lines, in their verdicts. */
  diff(after: Policy, options: DiffOptions = {}): PolicyDiff {
    expectFields(options, "the options of `diff`", ["calls", "limit"]);
    if (!(after instanceof Policy)) throw misuse("`diff` takes a Policy from the same import");
    const { text, format, tools } = after.#describe();
    return dispatch({ op: "diff", request: { ...options, text, format, tools } }, this.#resource);
  }

  /** What to share in place of arguments, calls, tests or a snapshot that may hold a secret. */
  mask(texts: MaskRequest): Masked {
    expectObject(texts, "what `mask` takes");
    const other = texts.baseline && openUp(texts.baseline).describe();
    const request = { ...texts, baseline: other && { text: other.text, format: other.format } };
    return dispatch({ op: "mask", request }, this.#resource);
  }

  /** Frees the policy now, rather than when it is collected. */
  close(): void {
    this.#resource.release();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
