import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { resolveFrom } from "../../entry/addon.mjs";

/** The package's version, which the build supplies. */
declare const VERSION: string;

/**
 * The folder of the binaries in the copy of this package that the running program could import.
 * It throws if there is none of this version. The working directory is never searched, since it
 * may be anyone's.
 */
export function installedFolder(): string {
  const manifest = resolveFrom(realpathSync(process.argv[1] as string), "gatewright/package.json");
  if (JSON.parse(readFileSync(manifest, "utf8")).version !== VERSION) {
    throw new Error("another version is installed");
  }
  return join(manifest, "../bindings/typescript/dist");
}
