#!/usr/bin/env node
// The command lives in the addon, and runs on this thread. Node's own handlers still end the
// process at a signal. Nothing here may touch `process.stdin` or `process.stdout`, as importing
// `node:process` from ESM would: Node then makes them non-blocking.

function main(args) {
  require("./built.cjs");
  if (args[0] === "preview") {
    return import("../../../preview/serve.mjs").then(({ serve }) => serve(args.slice(1)));
  }
  let addon;
  try {
    addon = require(require("./addon.mjs").addonFile(`${__dirname}/../dist`));
  } catch (cause) {
    const platform = `${process.platform}-${process.arch}`;
    const reason = cause.message.split("\n")[0];
    throw new Error(
      `the command needs the native addon for ${platform}, which does not load (${reason}); ` +
        "build the package on this machine, or install the command with pip or cargo",
    );
  }
  process.exitCode = addon.runCommand(args);
}

Promise.resolve(process.argv.slice(2))
  .then(main)
  .catch((error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = 2;
  });
