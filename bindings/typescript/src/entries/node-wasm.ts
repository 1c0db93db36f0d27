import { provide } from "../backend.js";
import { wasmHostWithFiles } from "../hosts/node.js";

provide(wasmHostWithFiles);

export * from "../index.js";
