// Modules that the build supplies.

declare module "#glue" {
  type Native = import("../backend.js").Native;
  export function initSync(options: { module: WebAssembly.Module | Uint8Array }): void;
  export const constants: Native["constants"];
  export const canonicalize: Native["canonicalize"];
  export const fingerprint: Native["fingerprint"];
  export const parsePolicy: Native["parsePolicy"];
  export const check: Native["check"];
  export const open: Native["open"];
  export const dispatch: Native["dispatch"];
  export const supplyRecords: Native["supplyRecords"];
  export const takeChanges: Native["takeChanges"];
  export const release: Native["release"];
}

declare module "*/base64.mjs" {
  const base64: string;
  export default base64;
}

declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
