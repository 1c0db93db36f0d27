import { provide } from "../backend.js";
import { wasmHost } from "../hosts/wasm.js";
// workerd compiles no bytes at run time. The path is that of the built files.
import module from "./gatewright.wasm";

provide(() => wasmHost(module));

export * from "../index.js";
