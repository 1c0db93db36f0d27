import { cpSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { addon, node, output, POLICY, root, scratchFolder } from "./fixtures.mjs";

const JOB = `
  const policy = sdk.Policy.parse(${JSON.stringify(POLICY)});
  sdk.Gatewright.open({ policy, store: "memory" }).then(async (gw) => {
    const held = await gw.submit({ tool: "refund", args: { amount: 500 }, agent: "support" });
    await gw.decide({ pending_id: held.pending_id, approver_id: "ana", decision: "approve" });
    const { result } = await gw.resume(held.execution_id, ({ amount }) => amount);
    console.log(sdk.backendName(), result);
  });`;
const NAMES = Object.keys(addon).join(", ");
const esm = (from) => `import { ${NAMES} } from "${from}"; const sdk = { ${NAMES} }; ${JOB}`;
const commonJs = (from) => `const sdk = require("${from}"); ${JOB}`;

let project;

function runIn(folder, file, source) {
  writeFileSync(join(folder, file), source);
  return node([file], folder);
}

/** A project whose copy of the package lacks the built files that `isLost` picks. */
function damaged(isLost) {
  const folder = scratchFolder();
  cpSync(join(project, "node_modules"), join(folder, "node_modules"), { recursive: true });
  const dist = join(folder, "node_modules/gatewright/bindings/typescript/dist");
  for (const file of readdirSync(dist).filter(isLost))
    rmSync(join(dist, file), { recursive: true });
  return folder;
}

beforeAll(async () => {
  project = mkdtempSync(join(tmpdir(), "gatewright-"));
  writeFileSync(join(project, "package.json"), "{}");
  const packing = ["pack", "--ignore-scripts", "--silent", "--pack-destination", project];
  const tarball = await output("npm", packing);
  await output("npm", ["install", "--offline", "--no-audit", `./${tarball}`], project);
  symlinkSync(join(root, "node_modules/zod"), join(project, "node_modules/zod"));
});

afterAll(() => rmSync(project, { recursive: true, force: true }));

test.for([
  ["gatewright", "addon 500"],
  ["gatewright/wasm", "wasm 500"],
])("%s works from ESM and CommonJS", async ([from, printed]) => {
  expect(await runIn(project, "job.mjs", esm(from))).toBe(printed);
  expect(await runIn(project, "job.cjs", commonJs(from))).toBe(printed);
});

test("npx finds the command, and editors the schema", async () => {
  const printed = await output("npx", ["--offline", "gatewright", "schema"], project);
  const source = 'console.log(JSON.stringify(require("gatewright/policy.schema.json")))';
  expect(JSON.parse(await runIn(project, "schema.cjs", source))).toEqual(JSON.parse(printed));
});

test("without the addon, wasm takes over", async () => {
  const folder = damaged((file) => file.endsWith(".node"));
  expect(await runIn(folder, "job.mjs", esm("gatewright"))).toBe("wasm 500");
  const command = "node_modules/gatewright/bindings/typescript/entry/command.cjs";
  await expect(node([command, "lint"], folder)).rejects.toThrow("needs the native addon");
});

test("a release finds its addon in the platform's own package", async () => {
  const folder = scratchFolder();
  const name = `gatewright.${process.platform}-${process.arch}.node`;
  cpSync(join(root, "bindings/typescript/dist", name), join(folder, name));
  const tarballs = await output("node", ["bindings/typescript/pack.mjs", folder]);
  writeFileSync(join(folder, "package.json"), "{}");
  const files = tarballs.split("\n").map((tarball) => `./${tarball}`);
  await output("npm", ["install", "--offline", "--no-audit", ...files], folder);
  expect(
    readdirSync(join(folder, "node_modules/gatewright/bindings/typescript/dist")),
  ).not.toContain(name);
  expect(await runIn(folder, "job.mjs", esm("gatewright"))).toBe("addon 500");
  expect(await output("npx", ["--offline", "gatewright", "--version"], folder)).toMatch(
    /^gatewright /,
  );
});

test("a missing build is explained", async () => {
  const folder = damaged(() => true);
  await expect(runIn(folder, "job.cjs", commonJs("gatewright"))).rejects.toThrow("npm run build");
  await expect(runIn(folder, "job.mjs", esm("gatewright"))).rejects.toThrow("npm run build");
});

test("a browser bundle needs no plugin, no await and no other file", async () => {
  const stdin = { contents: esm("gatewright"), resolveDir: project };
  const { outputFiles } = await build({ stdin, bundle: true, write: false });
  expect(await runIn(scratchFolder(), "bundle.js", outputFiles[0].text)).toBe("wasm 500");
});

test.for([
  ["usage.mts", "node16", "node16"],
  ["usage.cts", "node16", "node16"],
  ["usage.ts", "esnext", "bundler"],
])("the types hold for %s under %s and %s", async ([file, module, resolution]) => {
  cpSync(new URL("usage.ts", import.meta.url), join(project, file));
  const tsc = join(root, "node_modules/.bin/tsc");
  const options = ["--strict", "--noEmit", "--target", "es2022", "--module", module];
  const errors = await output(
    tsc,
    [...options, "--moduleResolution", resolution, file],
    project,
  ).catch((error) => error.stdout || error.message);
  expect(errors).toBe("");
});
