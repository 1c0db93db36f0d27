import { provide } from "../backend.js";
import { addonHost, wasmHostWithFiles } from "../hosts/node.js";

provide(() => addonHost() ?? wasmHostWithFiles());

export * from "../index.js";
