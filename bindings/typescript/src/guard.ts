/** Wraps an ordinary function, so that every call of it goes through the policy. */

import { describe, GatewrightError, misuse, ToolError } from "./errors.js";
import { expectFields, expectFunction } from "./expect.js";
import type { Gatewright } from "./gatewright.js";
import { toRequest } from "./message.js";
import type { Call, CallFields, Outcome, RequestOf, Running, Tool } from "./types.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validated<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A schema from a library that implements Standard Schema and Standard JSON Schema. */
export interface StandardSchema<Input = unknown, Output = Input> {
  readonly "~standard": {
    readonly vendor: string;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
    readonly validate: (value: unknown) => Validated<Output> | Promise<Validated<Output>>;
    readonly jsonSchema?: { readonly input: (options: { target: "draft-2020-12" }) => unknown };
  };
}

/** Who calls, and why. A guard's own values are defaults for each call. */
export type Caller = Partial<Omit<CallFields, "tool">>;

export type GuardOptions<Input = unknown> = Caller &
  Omit<RequestOf<"register_tool">, "name" | "input"> & {
    tool: string;
    /** JSON Schema, or a Standard Schema such as zod's. */
    input?: Input;
  };

export interface Guarded<Args, Result> {
  (args: Args, caller?: Caller): Promise<Outcome<Result>>;
  /** Runs an approved call of this tool. The id of another tool's call is refused. */
  resume(execution: string | RequestOf<"claim">): Promise<Outcome<Result>>;
}

const CALLER_FIELDS = [
  "agent",
  "on_behalf_of",
  "context",
  "origin",
  "rationale",
  "idempotency_key",
  "tool_call",
] satisfies (keyof Caller)[];

const OPTIONS = ["tool", "input", "kind", "description", "idempotent", ...CALLER_FIELDS];

export function guard<Args, Parsed, Result>(
  gatewright: Gatewright,
  options: GuardOptions,
  body: Tool<Parsed, Result>,
): Guarded<Args, Result> {
  expectFields(options, "the options of guard", OPTIONS);
  expectFunction(body, "the tool");
  const { tool, input, kind, description, idempotent, ...defaults } = options;
  if (typeof tool !== "string") throw misuse("guard needs `tool`, the name that rules use");
  const standard = isStandard<Parsed>(input) ? input : undefined;
  const schema = standard ? toJsonSchema(standard) : input;
  const parsing = standard ? withParsing(standard, body) : body;

  // A registration that fails is tried again by the next call, which reports the failure.
  let registration: Promise<unknown> | undefined;
  const register = (): Promise<unknown> => {
    registration ??= gatewright
      .registerTool({ name: tool, input: schema, kind, description, idempotent })
      .catch((error) => {
        registration = undefined;
        throw error;
      });
    return registration;
  };
  register().catch(() => {});

  const guarded = async (args: Args, caller: Caller = {}): Promise<Outcome<Result>> => {
    expectFields(caller, "a guarded call's options", CALLER_FIELDS);
    await register();
    const call = { ...defaults, ...caller, tool, args } as Call;
    return gatewright.run(call, parsing);
  };
  guarded.resume = async (execution: string | RequestOf<"claim">): Promise<Outcome<Result>> => {
    await register();
    return gatewright.resume({ ...toRequest("execution_id", execution), tool }, parsing);
  };
  return guarded;
}

function isStandard<Output>(input: unknown): input is StandardSchema<unknown, Output> {
  return "~standard" in Object(input);
}

function toJsonSchema({ "~standard": { vendor, jsonSchema } }: StandardSchema): unknown {
  try {
    if (jsonSchema === undefined) throw new Error("it does not implement Standard JSON Schema");
    return jsonSchema.input({ target: "draft-2020-12" });
  } catch (cause) {
    const message = `this ${vendor} schema has no JSON Schema form: ${describe(cause)}`;
    throw new GatewrightError({ code: "invalid_schema", message }, { cause });
  }
}

/** Rebuilds the schema's types from the canonical arguments. If that fails, nothing has run. */
function withParsing<Parsed, Result>(
  schema: StandardSchema<unknown, Parsed>,
  body: Tool<Parsed, Result>,
): Tool<unknown, Result> {
  return async (args: unknown, running: Running): Promise<Result> => {
    let parsed: Validated<Parsed>;
    try {
      parsed = await schema["~standard"].validate(args);
    } catch (cause) {
      throw new ToolError("invalid_arguments", describe(cause), { cause });
    }
    if (parsed.issues) throw new ToolError("invalid_arguments", parsed.issues.map(word).join("; "));
    return body(parsed.value, running);
  };
}

function word({ path = [], message }: Issue): string {
  const field = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".");
  return field === "" ? message : `${field}: ${message}`;
}
