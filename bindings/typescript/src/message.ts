/** The messages and replies of the table of operations. */

import { backend } from "./backend.js";
import { GatewrightError, misuse } from "./errors.js";
import { typeName } from "./expect.js";
import type { ErrorData, Notification } from "./generated.js";
import { parseJson } from "./json.js";
import type { Resource } from "./resource.js";
import { Tape } from "./tape.js";
import type { ConflictQuery } from "./types.js";

export interface Message {
  op: string;
  request: unknown;
  now_ms?: number | undefined;
  lookup?: { found: unknown } | { error: string } | undefined;
}

/** The part of a request that is read apart, so that a flaw in it is no exception. */
export type Payload = { args?: unknown; args_json?: unknown } | { result: unknown };

export interface Reply<Answer> {
  answer: Answer;
  notifications?: Notification[];
  error?: ErrorData;
  lookup?: ConflictQuery;
}

export function writeMessage(message: Message, payload?: Payload): Tape {
  const { envelope, arguments: limits } = backend();
  const tape = Tape.take().value(message, envelope);
  if (payload === undefined) return tape.optional(undefined, limits);
  if ("result" in payload) return tape.result(payload.result, limits);
  return writeArguments(tape, payload.args, payload.args_json);
}

export function writeArguments(tape: Tape, args: unknown, json: unknown): Tape {
  const limits = backend().arguments;
  if (json == null) return tape.value(args === undefined ? {} : args, limits);
  if (args !== undefined) throw misuse("give `args` or `args_json`, not both");
  return tape.source(toSource(json, "`args_json`"), limits);
}

/** Text, as a string or as bytes of any kind. */
export function toSource(value: unknown, what: string): string | Uint8Array {
  if (typeof value === "string") return value;
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (ArrayBuffer.isView(value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  throw misuse(`${what} must be a string or bytes, not ${typeName(value)}`);
}

export function readReply<Answer>(json: string): Reply<Answer> {
  const reply = parseJson<Reply<Answer>>(json);
  if (reply.error) throw new GatewrightError(reply.error);
  return reply;
}

/** Carries out an operation that needs no engine: a policy's, or with no policy a pure one. */
export function dispatch<Answer>(message: Message, policy?: Resource, payload?: Payload): Answer {
  const json = writeMessage(message, payload).send(backend().native.dispatch, policy?.handle);
  return readReply<Answer>(json).answer;
}

/** A request, which may be given as just its main field. Rust refuses whatever else is wrong. */
export function toRequest<Request extends object>(
  field: keyof Request & string,
  given: Request | string | number | boolean | null | undefined,
): Request {
  return typeof given === "object" && given !== null ? given : ({ [field]: given } as Request);
}
