/** The engine runs off the page's thread, so that no input can freeze the page. */

import { type Remote, wrap } from "comlink";
import { notify } from "../state/notice";
import type { Engine } from "./worker";
import EngineWorker from "./worker?worker&inline";

function start(): Remote<Engine> {
  const worker = new EngineWorker();
  worker.addEventListener("error", () =>
    notify({ tone: "bad", text: "The engine could not run in this browser." }),
  );
  return wrap<Engine>(worker);
}

/** Gives only verdicts, so that a keystroke never waits behind lint, tests or a comparison. */
export const verdicts: Pick<Remote<Engine>, "check"> = start();

export const engine = start();
