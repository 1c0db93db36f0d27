const { existsSync } = require("node:fs");
const { join, resolve } = require("node:path");

if (!existsSync(join(__dirname, "../dist/node.cjs"))) {
  throw new Error(
    `gatewright has not been built. Run "npm install && npm run build" in a clone, with Rust ` +
      `installed; or install it again with scripts allowed. It is in ${resolve(__dirname, "../../..")}.`,
  );
}
