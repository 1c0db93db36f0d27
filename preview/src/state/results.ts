/** What the engine says of the workspace, kept up to date as it changes. */

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { engine, verdicts } from "../engine/workers";
import { reporting } from "./notice";
import { callDraft, fields, source } from "./workspace";

/** How long typing must pause before the slower questions are asked. */
const PAUSE_MS = 200;

/** An answer with what was asked, since its line numbers hold only for that text. */
export interface Answered<Question, Answer> {
  question: Question;
  answer: Answer;
}

/** Asks one question at a time, and skips those that were overtaken while it waited. */
function live<Question extends unknown[], Answer>(
  pose: () => [...Question],
  ask: (...question: Question) => Promise<Answer>,
  pauseMs = 0,
): ReadonlySignal<Answered<Question, Answer> | undefined> {
  const latest = signal<Answered<Question, Answer>>();
  let waiting: Question | undefined;
  let isBusy = false;

  async function drain(): Promise<void> {
    if (isBusy) return;
    isBusy = true;
    while (waiting) {
      const question = waiting;
      waiting = undefined;
      await reporting(async () => {
        latest.value = { question, answer: await ask(...question) };
      });
    }
    isBusy = false;
  }

  effect(() => {
    waiting = pose();
    if (pauseMs === 0) return void drain();
    const timer = setTimeout(drain, pauseMs);
    return () => clearTimeout(timer);
  });
  return latest;
}

export const checked = live(
  () => [source("policy"), callDraft()],
  async (policy, call) => verdicts.check(policy, call),
);

export const reviewed = live(
  () => [source("policy")],
  (policy) => engine.review(policy),
  PAUSE_MS,
);

export const baselineReviewed = live(
  () => [source("baseline")],
  (baseline) => engine.review(baseline),
  PAUSE_MS,
);

export const tested = live(
  () => [source("policy"), source("tests")],
  async (policy, tests) => (tests.text.trim() ? engine.test(policy, tests) : undefined),
  PAUSE_MS,
);

export const compared = live(
  () => [source("baseline"), source("policy"), fields.calls.value],
  async (baseline, policy, calls) =>
    baseline.text.trim() ? engine.compare(baseline, policy, calls) : undefined,
  PAUSE_MS,
);

let lastLoaded = reviewed.peek()?.answer.loaded;

/** Those of the last policy that loaded, since one that is being typed mostly does not. */
export const names = computed(() => {
  lastLoaded = reviewed.value?.answer.loaded ?? lastLoaded;
  return lastLoaded?.names;
});
