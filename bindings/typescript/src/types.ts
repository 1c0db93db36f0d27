/** The generated wire types, as JavaScript callers see them. */

import type * as Wire from "./generated.js";

export type Operation = keyof Wire.Operations;
export type RequestOf<Name extends Operation> = Wire.Operations[Name]["request"];
export type AnswerOf<Name extends Operation> = Wire.Operations[Name]["answer"];

/** A call's arguments: a value, or the model's raw JSON text. With neither, they are `{}`. */
export type CallArguments<Args = unknown> =
  | { args?: Args; args_json?: undefined }
  | { args?: undefined; args_json: string | Uint8Array | ArrayBuffer };

export type CallFields = Omit<RequestOf<"submit">, "args">;

/** A tool call. */
export type Call<Args = unknown> = CallFields & CallArguments<Args>;

/** A call for `Policy.check`, which needs no agent. */
export type CheckedCall = Pick<Call, "tool"> & Partial<CallFields> & CallArguments;

export type Verdict = Readonly<Wire.Verdict>;

/** A value as it comes back from its JSON form. */
export type AsJson<T> = unknown extends T
  ? T
  : T extends { toJSON(): infer Json }
    ? Json
    : T extends bigint
      ? bigint | number
      : T extends object
        ? { [Key in keyof T]: AsJson<T[Key]> }
        : T;

// biome-ignore lint/suspicious/noConfusingVoidType: a tool may be declared to return void.
type Recorded<Result> = Result extends undefined | void ? null : AsJson<Result>;

type Status = Wire.Outcome["status"];
type Having<Field extends keyof Wire.Outcome> = {
  [Key in Field]: NonNullable<Wire.Outcome[Key]>;
};

/** What became of a call. Test `status` to learn which other fields are set. */
export type Outcome<Result = unknown> = Omit<Wire.Outcome, "status" | "result"> &
  (
    | ({ status: "succeeded"; result: Recorded<Result> } & Having<"execution_id">)
    | ({ status: "pending_approval"; result: null } & Having<"execution_id" | "pending_id">)
    | ({ status: "denied"; result: null } & Having<"code" | "message">)
    | ({
        status: Exclude<Status, "succeeded" | "pending_approval" | "denied">;
        result: null;
      } & Having<"execution_id">)
  );

/** The second parameter of a tool. */
export interface Running {
  /** Pass this downstream as an idempotency key. */
  readonly execution_id: string;
  /** A signed statement, valid for a minute, that this very call may run. */
  grant(): Promise<string>;
}

export type Tool<Args, Result> = (args: Args, running: Running) => Result | PromiseLike<Result>;

export type ConflictQuery = Wire.ConflictQuery;

export type Awaitable<T> = T | PromiseLike<T>;
type Found = boolean | Partial<Wire.Conflict> | Partial<Wire.Conflict>[] | null | undefined;

/** The functions that a host may give to `Gatewright.open`. */
export interface Callbacks {
  /** The time in Unix milliseconds. */
  clock?: (() => number) | undefined;
  /**
   * Tells people about a gate once it is stored. It may return whether it delivered, or
   * `{disposition, route_id, delivery_id}`. That is audited, as is an exception, and neither
   * changes the gate.
   */
  notify?: ((notification: Wire.Notification) => unknown) | undefined;
  /** Finds the memory conflicts that concern an action. */
  conflict_lookup?: ((query: ConflictQuery) => Awaitable<Found>) | undefined;
  /** Says whether a tool's exception means that nothing happened, or that nobody knows. */
  classify?: ((thrown: unknown) => Awaitable<"failed" | "unknown" | null | undefined>) | undefined;
}

/** As much of `AbortSignal` as is used, so that these types need neither the DOM's nor Node's. */
export interface Signal {
  throwIfAborted(): void;
  addEventListener(type: "abort", listener: () => void): void;
  removeEventListener(type: "abort", listener: () => void): void;
}

export interface WaitOptions {
  /** After this long, the current state is returned. There is no limit unless stated. */
  timeout_ms?: number | undefined;
  signal?: Signal | undefined;
}

/** A path, or a `file:` URL. */
export type Location = string | { readonly href: string; readonly protocol: string };
