import type { Diagnostic } from "gatewright";

export interface Failure {
  code: string | null;
  message: string;
  diagnostics: Diagnostic[];
}

/** An answer or a refusal, as data: an error would lose its fields on its way out of a worker. */
export type Attempt<T> =
  { value: T; failure?: undefined } | { value?: undefined; failure: Failure };

export function toFailure(thrown: unknown): Failure {
  const { code, message, diagnostics = [] } = Object(thrown);
  return {
    code: typeof code === "string" ? code : null,
    message: message ?? String(thrown),
    diagnostics,
  };
}

export async function attempt<T>(work: () => T | Promise<T>): Promise<Attempt<T>> {
  try {
    return { value: await work() };
  } catch (thrown) {
    return { failure: toFailure(thrown) };
  }
}
