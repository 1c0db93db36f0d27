import { expose } from "comlink";
import { authoring } from "./authoring";
import { playing } from "./playing";

const engine = { ...authoring, ...playing };

export type Engine = typeof engine;

expose(engine);
