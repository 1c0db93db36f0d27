/// <reference lib="esnext.disposable" preserve="true" />

export { advise } from "./advice.js";
export { backendName } from "./backend.js";
export { type CanonicalOptions, canonicalize, fingerprint } from "./canonical.js";
export { GatewrightError, ToolError } from "./errors.js";
export { Gatewright } from "./gatewright.js";
export type * from "./generated.js";
export { verifyGrant } from "./grant.js";
export type { Caller, Guarded, GuardOptions, StandardSchema } from "./guard.js";
export type { HostStore } from "./host-store.js";
export type { OpenOptions } from "./open.js";
export { type DiffOptions, type MaskRequest, Policy, type PolicyOptions } from "./policy.js";
export type {
  AnswerOf,
  AsJson,
  Call,
  CheckedCall,
  ConflictQuery,
  Outcome,
  RequestOf,
  Running,
  Tool,
  WaitOptions,
} from "./types.js";
export type { Change } from "./waiting.js";
