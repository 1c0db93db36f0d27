import { provide } from "../backend.js";
import { inlinedModule } from "../hosts/inlined.js";
import { wasmHostWithFiles } from "../hosts/node.js";

provide(() => wasmHostWithFiles(inlinedModule()));

export * from "../index.js";
