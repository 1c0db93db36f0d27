// Packs a release into a folder that holds each platform's addon: a package for each of those, and
// the main package, which depends on them in place of holding one. Build first.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const ADDON = /^gatewright\.(\w+)-(\w+)\.node$/;
const root = join(import.meta.dirname, "../..");
const folder = resolve(process.argv[2]);
const { scripts, devDependencies, ...main } = JSON.parse(fs.readFileSync(`${root}/package.json`));
const { version, license } = main;

/** Names in a package, each with its source in the project. */
const own = (patterns) => fs.globSync(patterns, { cwd: root }).map((it) => [it, join(root, it)]);

function pack(manifest, files, filter) {
  using staging = fs.mkdtempDisposableSync(join(tmpdir(), "gatewright-"));
  for (const [name, source] of files) {
    fs.cpSync(source, join(staging.path, name), { recursive: true, filter });
  }
  fs.writeFileSync(join(staging.path, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  const options = { cwd: staging.path, stdio: "inherit" };
  execFileSync("npm", ["pack", "--silent", "--pack-destination", folder], options);
}

const optionalDependencies = {};
for (const addon of fs.readdirSync(folder).filter((name) => ADDON.test(name))) {
  const [, os, cpu] = ADDON.exec(addon);
  const name = `gatewright-${os}-${cpu}`;
  const description = `Gatewright's Node addon for ${os} on ${cpu}.`;
  const libc = os === "linux" ? ["glibc"] : undefined;
  const manifest = { name, version, description, license, main: addon, os: [os], cpu: [cpu], libc };
  pack(manifest, [...own("LICENSE-*"), [addon, join(folder, addon)]]);
  optionalDependencies[name] = version;
}
const isPortable = (source) => !source.endsWith(".node");
pack({ ...main, optionalDependencies }, own([...main.files, "README.md"]), isPortable);
