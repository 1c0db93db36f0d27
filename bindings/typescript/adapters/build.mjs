// Builds the adapters into ../dist/, after the main entry's types. It needs no framework.

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;
const outdir = join(here, "../dist/adapters");
const manifest = createRequire(import.meta.url).resolve("typescript/package.json");
const tsc = join(dirname(manifest), JSON.parse(readFileSync(manifest)).bin.tsc);

rmSync(outdir, { recursive: true, force: true });
const emit = ["--noEmit", "false", "--noCheck", "--declaration", "--emitDeclarationOnly"];
execFileSync(process.execPath, [tsc, "-p", here, ...emit, "--outDir", outdir], {
  stdio: ["ignore", 2, 2],
});
// A framework has one set of classes for ESM and another for CommonJS, so each needs its own types.
cpSync(outdir, join(here, "../dist/types/adapters"), { recursive: true });

for (const [format, extension] of Object.entries({ esm: ".mjs", cjs: ".cjs" })) {
  await build({
    entryPoints: ["ai", "claude-agent", "mcp", "openai-agents"].map((name) => `src/${name}.ts`),
    absWorkingDir: here,
    bundle: true,
    packages: "external",
    external: ["gatewright"],
    target: "node26",
    format,
    outdir,
    outExtension: { ".js": extension },
  });
}
