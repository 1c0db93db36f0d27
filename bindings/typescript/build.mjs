// Builds the package into dist/: the addon, the wasm module, one bundle for each kind of host, and
// the types; then the preview page, into preview/dist/. `--dev` skips optimization, and
// `--no-addon` the addon. Every slow step is skipped when its input is unchanged.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";

const WASM_TARGET = "wasm32-unknown-unknown";

const flag = { type: "boolean" };
const { dev, "no-addon": skipsAddon } = parseArgs({
  options: { dev: flag, "no-addon": flag },
}).values;
const here = import.meta.dirname;
const root = join(here, "../..");
const dist = join(here, "dist");

function fail(message) {
  console.error(`gatewright: ${message}`);
  process.exit(1);
}

/** Runs a program and gives its output. Its progress goes to stderr, which npm leaves free. */
function run(program, ...args) {
  const options = { cwd: root, encoding: "utf8", stdio: ["ignore", "pipe", 2], maxBuffer: 1 << 28 };
  const { status, stdout, error } = spawnSync(program, args, options);
  if (error?.code === "ENOENT") fail(`building needs ${program}; see https://rustup.rs`);
  if (status !== 0)
    fail(`${[program, ...args].join(" ")} failed\n${program === "cargo" ? "" : stdout}`);
  return stdout;
}

/** The script behind a development dependency's command. */
function script(name, command) {
  try {
    const paths = createRequire(import.meta.url).resolve.paths(name);
    const folder = paths.map((path) => join(path, name)).find((path) => fs.existsSync(path));
    return join(folder, JSON.parse(fs.readFileSync(join(folder, "package.json"))).bin[command]);
  } catch {
    return fail(`building needs ${name}; run "npm install"`);
  }
}

function ensureWasmTarget() {
  const libraries = run("rustc", "--print", "target-libdir", "--target", WASM_TARGET).trim();
  if (!fs.existsSync(libraries)) {
    fail(`building needs Rust's wasm target; run "rustup target add ${WASM_TARGET}"`);
  }
}

/** Builds a crate and gives the path of its program or shared library. */
function cargoBuild(crate, ...options) {
  // Cargo picks features for the packages it is given, so only this shares its work with the tests.
  const packages = dev && !options.includes("--target") ? ["--workspace"] : ["-p", crate];
  const format = "--message-format=json-render-diagnostics";
  const built = run("cargo", "build", "--locked", format, ...packages, ...options)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find(({ filenames, target }) => filenames && target.name.replaceAll("_", "-") === crate);
  return built.executable ?? built.filenames.find((file) => /\.(so|dylib|dll|wasm)$/.test(file));
}

/** Replaces a file, never writing into one that a running process has loaded. */
function install(source, name) {
  fs.copyFileSync(source, join(dist, `${name}.new`));
  fs.renameSync(join(dist, `${name}.new`), join(dist, name));
}

/** Gives the folder of the bound module and its glue, which are kept beside Cargo's output. */
function bindWasm(module, wasmOpt) {
  const folder = join(dirname(module), "bound");
  const stamp = join(folder, "inputs.sha256");
  const hash = createHash("sha256");
  for (const input of [module, import.meta.filename]) hash.update(fs.readFileSync(input));
  const inputs = hash.digest("hex");
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === inputs) return folder;

  fs.rmSync(folder, { recursive: true, force: true });
  // Functions' names are most of an unoptimized module, and every page in a test would load them.
  run(cargoBuild("gatewright-wasm-glue"), module, folder, ...(dev ? ["--no-names"] : []));
  const bound = join(folder, "gatewright_bg.wasm");
  // In the order of their names, similar functions lie close enough for gzip to notice.
  if (!dev)
    run(process.execPath, wasmOpt, "-O2", "--reorder-functions-by-name", bound, "-o", bound);
  fs.writeFileSync(stamp, inputs);
  return folder;
}

async function bundle(bound) {
  const { build } = await import("esbuild");
  const entry = (name) => join(here, `src/entries/${name}.ts`);
  const common = {
    bundle: true,
    outdir: dist,
    alias: { "#glue": join(bound, "gatewright.js") },
    external: ["./gatewright.wasm", "./base64.mjs", "node:*"],
    define: {
      VERSION: JSON.stringify(JSON.parse(fs.readFileSync(join(root, "package.json"))).version),
    },
    absWorkingDir: root,
  };
  const base64 = fs.readFileSync(join(bound, "gatewright_bg.wasm"), "base64");
  fs.writeFileSync(join(dist, "base64.mjs"), `export default "${base64}";\n`);
  await build({
    ...common,
    entryPoints: ["web", "workerd", "bundled", "bundled-wasm"].map(entry),
    // These go through a user's bundler, whose parser may be older than the runtime.
    target: "es2024",
    format: "esm",
    outExtension: { ".js": ".mjs" },
  });
  await build({
    ...common,
    entryPoints: ["node", "node-wasm"].map(entry),
    platform: "node",
    target: "node26",
    outExtension: { ".js": ".cjs" },
  });
}

/** The declarations are CommonJS, which both kinds of module can import. */
function declareTypes(tsc) {
  const types = join(dist, "types");
  fs.rmSync(types, { recursive: true, force: true });
  const options = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly"];
  run(process.execPath, tsc, "-p", here, ...options, "--outDir", types);
  for (const inner of ["entries", "hosts"]) fs.rmSync(join(types, inner), { recursive: true });
  fs.writeFileSync(join(types, "package.json"), '{ "type": "commonjs" }\n');
}

// Every tool is looked for first, so that a missing one is reported before minutes of compiling.
const tsc = script("typescript", "tsc");
const wasmOpt = script("binaryen", "wasm-opt");
const vite = script("vite", "vite");
script("esbuild", "esbuild");
ensureWasmTarget();

const profile = (optimized) => `--profile=${dev ? "dev" : optimized}`;
const addon = skipsAddon ? undefined : cargoBuild("gatewright-node", profile("release"));
const module = cargoBuild("gatewright-wasm", "--target", WASM_TARGET, profile("wasm"));
const bound = bindWasm(module, wasmOpt);

fs.mkdirSync(dist, { recursive: true });
if (addon) install(addon, `gatewright.${process.platform}-${process.arch}.node`);
install(join(bound, "gatewright_bg.wasm"), "gatewright.wasm");
declareTypes(tsc);
await bundle(bound);
run(process.execPath, join(here, "adapters/build.mjs"));
run(process.execPath, vite, "build", "preview", "--logLevel", "warn");
