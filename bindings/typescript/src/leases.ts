/** Timers wrap around past this. */
export const LONGEST_DELAY_MS = 2 ** 31 - 1;

type Renewal = () => void;

interface Cycle {
  readonly renewals: Set<Renewal>;
  readonly timer: ReturnType<typeof setInterval>;
}

/**
 * Renews the claims of running tools. Claims with the same period share one timer, so a quick
 * call starts none; renewing early does no harm. No timer keeps the process alive.
 */
export class Leases {
  readonly #cycles = new Map<number, Cycle>();

  /** Calls `renew` at least every `periodMs`, until the returned function is called. */
  keep(periodMs: number, renew: Renewal): () => void {
    const { renewals } = this.#cycles.get(periodMs) ?? this.#start(periodMs);
    renewals.add(renew);
    return () => renewals.delete(renew);
  }

  stop(): void {
    for (const { timer } of this.#cycles.values()) clearInterval(timer);
    this.#cycles.clear();
  }

  #start(periodMs: number): Cycle {
    const renewals = new Set<Renewal>();
    const tick = (): void => {
      for (const renew of renewals) renew();
      if (renewals.size > 0) return;
      clearInterval(timer);
      this.#cycles.delete(periodMs);
    };
    const timer = setInterval(tick, Math.min(periodMs, LONGEST_DELAY_MS));
    // A browser's timer is a number.
    timer.unref?.();
    const cycle = { renewals, timer };
    this.#cycles.set(periodMs, cycle);
    return cycle;
  }
}
