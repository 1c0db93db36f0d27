import { readFileSync } from "node:fs";
import { join } from "node:path";

/** For the CommonJS entries, which are built into the folder of the binaries. */
export const ownFolder = (): string => __dirname;

export const moduleFile = (): Uint8Array => readFileSync(join(__dirname, "gatewright.wasm"));
