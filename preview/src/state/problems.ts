/** The problems of each file. */

import { computed, type ReadonlySignal } from "@preact/signals";
import type { Diagnostic } from "gatewright";
import { baselineReviewed, compared, reviewed, tested } from "./results";
import type { FileKey } from "./workspace";

export type Problem = Omit<Diagnostic, "code"> & { code: string };

/** `text` is what the places refer to. */
export interface Problems {
  text: string | undefined;
  list: Problem[];
}

const ofPolicy = (review: typeof reviewed) =>
  computed(() => ({
    text: review.value?.question[0].text,
    list: review.value?.answer.diagnostics ?? [],
  }));

export const problems: Record<FileKey, ReadonlySignal<Problems>> = {
  policy: ofPolicy(reviewed),
  baseline: ofPolicy(baselineReviewed),
  tests: computed(() => {
    const failure = tested.value?.answer?.failure;
    const failed = tested.value?.answer?.value?.results.flatMap(({ line, failure }) =>
      failure === null ? [] : wholeLine(line, "test_failed", failure),
    );
    const malformed = failure?.code === "invalid_request" ? failure.diagnostics : [];
    return { text: tested.value?.question[1].text, list: failed ?? malformed };
  }),
  calls: computed(() => {
    const lines = compared.value?.answer?.value?.calls?.unreadable_lines ?? [];
    const list = lines.map(({ line, message }) => wholeLine(line, "unreadable", message));
    return { text: compared.value?.question[2], list };
  }),
};

function wholeLine(line: number, code: string, message: string): Problem {
  return { severity: "error", code, message, line, column: 1, text: "", suggestion: null };
}
