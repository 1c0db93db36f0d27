import { provide } from "../backend.js";
import { inlinedModule } from "../hosts/inlined.js";
import { wasmHost } from "../hosts/wasm.js";

provide(() => wasmHost(inlinedModule()));

export * from "../index.js";
