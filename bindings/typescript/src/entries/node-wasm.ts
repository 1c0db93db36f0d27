import { provide } from "../backend.js";
import { moduleFile } from "../hosts/beside.js";
import { wasmHostWithFiles } from "../hosts/node.js";

provide(() => wasmHostWithFiles(moduleFile()));

export * from "../index.js";
