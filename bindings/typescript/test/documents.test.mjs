import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transform } from "esbuild";
import { expect, test } from "vitest";
import { node, root, scratchFolder } from "./fixtures.mjs";

test("the manual's code runs, and prints what its comments say", async () => {
  const manual = readFileSync(join(root, "docs/typescript.md"), "utf8");
  const blocks = (language) =>
    Array.from(
      manual.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms")),
      ([, code]) => code,
    );
  const program = blocks("ts").join("\n");
  const promised = Array.from(program.matchAll(/console\.log\(.*\/\/ (.*)/g), ([, line]) => line);

  // Inside the package, so that the program can import it by name.
  mkdirSync(join(root, "target"), { recursive: true });
  const folder = scratchFolder(join(root, "target"));
  writeFileSync(join(folder, "policy.yaml"), blocks("yaml")[0]);
  writeFileSync(join(folder, "manual.mjs"), (await transform(program, { loader: "ts" })).code);
  expect((await node(["manual.mjs"], folder)).split("\n")).toEqual(promised);
});

test.for(["risk-tiers", "step-gates"])(
  "the %s example prints its expected output",
  async (name) => {
    const folder = join(root, "examples", name);
    const expected = readFileSync(join(folder, "output.txt"), "utf8");
    expect(await node([join(folder, "main.mjs")])).toBe(expected.trim());
  },
);
