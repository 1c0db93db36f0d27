// One implementation serves ESM and CommonJS, so a handle from either works in both.
import sdk from "./node.cjs";

export const {
  Gatewright,
  GatewrightError,
  Policy,
  ToolError,
  advise,
  backendName,
  canonicalize,
  fingerprint,
  verifyGrant,
} = sdk;
