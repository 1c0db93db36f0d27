// Makes this folder a user's project: the frameworks, and Gatewright as it is built now.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

const here = import.meta.dirname;
const root = join(here, "../../..");
const modules = join(here, "node_modules");
const run = (program, ...args) => execFileSync(program, args, { cwd: here, stdio: [0, 2, 2] });

function installFrameworks() {
  const lock = fs.readFileSync(join(here, "package-lock.json"));
  const installed = join(modules, ".installed-lock.json");
  if (fs.existsSync(installed) && lock.equals(fs.readFileSync(installed))) return;
  run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error");
  fs.writeFileSync(installed, lock);
}

function link(target, path) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.symlinkSync(target, path, "junction");
}

/** The adapters are copied, since a linked one would look for its framework beside the original. */
function installGatewright(name) {
  const folder = join(modules, name);
  const [entry, dist] = ["bindings/typescript/entry", "bindings/typescript/dist"];
  fs.rmSync(folder, { recursive: true, force: true });
  for (const path of ["package.json", `${dist}/adapters`, `${dist}/types`]) {
    fs.cpSync(join(root, path), join(folder, path), { recursive: true });
  }
  link(join(root, entry), join(folder, entry));
  return folder;
}

if (!fs.existsSync(join(here, "../dist/types/index.d.ts"))) {
  console.error('gatewright: build the package first, with "npm run build:dev"');
  process.exit(1);
}
installFrameworks();
run(process.execPath, "build.mjs");
installGatewright("gatewright");
// A second copy, for which "ai" is version 6.
link(join(modules, "ai6"), join(installGatewright("gatewright-ai6"), "node_modules/ai"));
