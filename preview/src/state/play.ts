/** The page's side of the session. */

import { signal } from "@preact/signals";
import type { Attempt } from "../engine/attempt";
import type { Scene } from "../engine/scene";
import { engine } from "../engine/workers";

export const scene = signal<Scene>();

/** Waits for a move, then shows the session as it stands, whether or not the move was refused. */
export async function move<T>(made: Promise<Attempt<T>>): Promise<Attempt<T>> {
  const outcome = await made;
  const next = await engine.scene();
  if (next.failure) return next;
  scene.value = next.value;
  return outcome;
}

export function orThrow<T>(outcome: Attempt<T>, lead = ""): T {
  if (outcome.failure) throw new Error(lead + outcome.failure.message);
  return outcome.value;
}
