// Makes work/ a user's project: the programs of apps/, and the packed package to import.

import { execFileSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const here = import.meta.dirname;
export const project = join(here, "work");

export function setup() {
  const npm = (cwd, ...args) =>
    execFileSync("npm", [...args, "--ignore-scripts", "--silent"], { cwd, encoding: "utf8" });
  rmSync(project, { recursive: true, force: true });
  cpSync(join(here, "apps"), project, { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  const tarball = npm(join(here, "../../.."), "pack", "--pack-destination", project).trim();
  // Beside the tools, as it is in a project that uses them.
  npm(here, "install", "--no-save", "--offline", "--no-audit", join(project, tarball));
}
