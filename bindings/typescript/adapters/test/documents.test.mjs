// Each page's code is type-checked and run, in a project that has the package and the framework.

import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { refund, scratchFolder } from "./fixtures.mjs";
import { withMessagesApi } from "./shops/messages-api.mjs";

const path = (relative) => join(import.meta.dirname, relative);
const TSC = path("../../../../node_modules/.bin/tsc");
const PACKAGES = [
  "gatewright",
  "ai",
  "zod",
  "@anthropic-ai",
  "@modelcontextprotocol",
  "@openai",
  "@types",
];
const VERSION_6 = { ai: "ai6", gatewright: "gatewright-ai6" };

function blocks(page, language) {
  const text = fs.readFileSync(path(`../../../../docs/frameworks/${page}`), "utf8");
  const fenced = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms");
  return Array.from(text.matchAll(fenced), ([, code]) => code).join("\n");
}

function project(files, aliases = {}) {
  const folder = scratchFolder();
  for (const name of PACKAGES) {
    const link = join(folder, "node_modules", name);
    fs.mkdirSync(dirname(link), { recursive: true });
    fs.symlinkSync(path(`../node_modules/${aliases[name] ?? name}`), link, "junction");
  }
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(folder, name), text);
  return folder;
}

async function output(program, args, options) {
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(error.message + error.stdout);
  });
  return stdout.trim();
}

function compile(cwd, file) {
  const options = ["--strict", "--skipLibCheck", "--target", "es2022", "--module", "nodenext"];
  return output(TSC, [...options, "--types", "node", file], { cwd });
}

/** Code that gives a page its `model`. */
const modelOf = (shop, type) => `
  // @ts-expect-error: the tests have no types.
  import { scripted } from ${JSON.stringify(path(`shops/${shop}.mjs`))};
  const model: ${type} = scripted([${JSON.stringify(refund(500))}]);`;
const AI_MODEL = modelOf("ai-model", 'import("ai").LanguageModel');

test.for([
  ["vercel-ai.md", AI_MODEL],
  ["vercel-ai.md", AI_MODEL, VERSION_6],
  ["openai-agents-typescript.md", modelOf("openai-agents", 'import("@openai/agents").Model')],
  ["mcp-typescript.md", ""],
  ["claude-agent-typescript.md", ""],
])("the code of %s prints what its comments say (%#)", async ([page, model, aliases]) => {
  const written = blocks(page, "ts");
  const code = aliases ? written.replace(".responseMessages", ".response.messages") : written;
  const files = { "policy.yaml": blocks("README.md", "yaml"), "page.mts": `${model}\n${code}` };
  const cwd = project(files, aliases);
  await compile(cwd, "page.mts");
  const steps = [[{ ...refund(500), tool: "mcp__shop__refund" }]];
  const run = (env) => output(process.execPath, ["page.mjs"], { cwd, env });
  const promised = Array.from(code.matchAll(/console\.log\(.*\/\/ (.*)/g), ([, line]) => line);
  expect((await withMessagesApi(cwd, steps, run)).split("\n")).toEqual(promised);
});

test("every adapter loads from CommonJS, with the types of its framework's CommonJS", async () => {
  const program = `
    import { McpServer } from "@modelcontextprotocol/server";
    import { Agent } from "@openai/agents";
    import { tool } from "ai";
    import { Gatewright } from "gatewright";
    import { governTools } from "gatewright/ai";
    import { governingHooks } from "gatewright/claude-agent";
    import { governServer } from "gatewright/mcp";
    import { governedTool } from "gatewright/openai-agents";
    import { z } from "zod";

    Gatewright.open("policy.yaml").then((gw) => {
      const [who, input, execute] = [{ agent: "a", conversation: "c" }, z.object({}), () => ""];
      governServer(gw, new McpServer({ name: "shop", version: "1" }), who);
      const tools = [governedTool(gw, who)({ name: "a", description: "", parameters: input, execute })];
      const { b } = governTools(gw, { b: tool({ inputSchema: input, execute }) }, who);
      console.log(new Agent({ name: "Support", tools }).tools.length, typeof b.needsApproval, governingHooks(gw, who).PreToolUse?.length);
    });`;
  const files = { "policy.yaml": blocks("README.md", "yaml"), "program.cts": program };
  const cwd = project(files, VERSION_6);
  await compile(cwd, "program.cts");
  expect(await output(process.execPath, ["program.cjs"], { cwd })).toBe("1 function 1");
});
