// Finds the addon, for the command here and for the bundles, which take in a copy of this file.

import { existsSync } from "node:fs";
import * as modules from "node:module";
import { join } from "node:path";

export function resolveFrom(file, name) {
  // Looked up as it runs, or a bundler would resolve the path as it builds.
  return Reflect.get(modules, "createRequire")(file).resolve(name);
}

/** A build from source holds its own addon. A release has a package for each platform. */
export function addonFile(folder) {
  const platform = `${process.platform}-${process.arch}`;
  const own = join(folder, `gatewright.${platform}.node`);
  return existsSync(own) ? own : resolveFrom(own, `gatewright-${platform}`);
}
