import { expose } from "comlink";
import { authoring } from "./authoring";
import { playing } from "./playing";
import { withhold } from "./sharing";

const engine = { ...authoring, ...playing, withhold };

export type Engine = typeof engine;

expose(engine);
