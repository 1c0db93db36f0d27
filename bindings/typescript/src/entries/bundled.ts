// What a bundler takes for a server. It moves this code away from the package's other files.

import { provide } from "../backend.js";
import { inlinedModule } from "../hosts/inlined.js";
import { installedFolder } from "../hosts/installed.js";
import { addonHost, wasmHostWithFiles } from "../hosts/node.js";

provide(() => addonHost(installedFolder) ?? wasmHostWithFiles(inlinedModule()));

export * from "../index.js";
