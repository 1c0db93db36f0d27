// Timing several pipelines in turns, so that a change in the machine's speed meets them all.

const ROUND_MS = 4;
const WARM_UP_MS = 100;
/** Rounds are run until this has passed, within these bounds. */
const INPUT_MS = 1000;
const [FEWEST_ROUNDS, MOST_ROUNDS] = [7, 101];

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)];

export const figure = (value) => Number(value.toPrecision(3));
export const median = (values) => figure(quantile(values, 0.5));

/** Microseconds a call. The clock is read after `passes` whole passes through the calls. */
function time(check, calls, passes) {
  let read = 0;
  const start = performance.now();
  for (let pass = 0; pass < passes; pass++) {
    for (const call of calls) {
      const { effect, fingerprint } = check(call);
      read += effect.length + (fingerprint?.charCodeAt(63) ?? 0);
    }
  }
  if (read === 0) throw new Error("nothing was read");
  return ((performance.now() - start) * 1000) / (passes * calls.length);
}

function passesPerRound(check, calls) {
  let passes = 1;
  for (const end = performance.now() + WARM_UP_MS; performance.now() < end;) {
    const passMs = Math.max((time(check, calls, passes) * calls.length) / 1000, 0.001);
    passes = Math.ceil(Math.min(ROUND_MS / passMs, 2 * passes));
  }
  return passes;
}

function checkAgreement(pipelines, calls) {
  for (const call of calls) {
    const answers = Object.values(pipelines).map((check) => {
      const { effect, rule, fingerprint } = check(call);
      return JSON.stringify({ effect, rule, fingerprint });
    });
    if (new Set(answers).size > 1) throw new Error(`the answers differ: ${answers.join(" ")}`);
  }
}

/** For each pipeline, its microseconds a call in each round. */
export function timeInTurns(pipelines, calls) {
  checkAgreement(pipelines, calls);
  const runners = Object.entries(pipelines).map(([name, check]) => {
    return { name, check, passes: passesPerRound(check, calls), times: [] };
  });
  const end = performance.now() + INPUT_MS;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    if (round >= FEWEST_ROUNDS && performance.now() > end) break;
    for (const { check, passes, times } of runners) times.push(time(check, calls, passes));
  }
  return Object.fromEntries(runners.map(({ name, times }) => [name, times]));
}
