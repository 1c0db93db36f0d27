import { provide } from "../backend.js";
import { moduleFile, ownFolder } from "../hosts/beside.js";
import { addonHost, wasmHostWithFiles } from "../hosts/node.js";

provide(() => addonHost(ownFolder) ?? wasmHostWithFiles(moduleFile()));

export * from "../index.js";
