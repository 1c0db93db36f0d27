/** What can be shared without the value of any secret field. */

import { canonicalize, Gatewright } from "gatewright";
import { attempt } from "./attempt";
import { borrow, readJson, type Source, sectionsOf } from "./inputs";
import { type Secrets, secretLists, secretsOf, UNKNOWN_SECRETS } from "./secrets";

const MASK = "[secret]";

interface Parts {
  policy: Source;
  baseline: Source;
  tool: string;
  args: string;
  tests: Source;
  calls: string;
  snapshot: string | undefined;
}

/** What is shared in place of a text. */
export interface Replacement {
  text: string;
  fate: "masked" | "left_out" | "lines_left_out";
}

/** A part that can go as it is has no replacement. */
export interface Withheld extends Record<"args" | "tests" | "calls", Replacement | undefined> {
  doesPolicyLoad: boolean;
  isSessionLeftOut: boolean;
}

type Call = Record<string, unknown>;

const LEFT_OUT: Replacement = { text: "", fate: "left_out" };

export async function withhold(parts: Parts): Promise<Withheld> {
  const { value: own } = await attempt(() => secretLists(parts.policy));
  const { value: earlier = [] } = await attempt(() => secretLists(parts.baseline));
  const secrets = own ? secretsOf([...own, ...earlier]) : UNKNOWN_SECRETS;
  const inFile = async (text: string, mask: () => Replacement | undefined) => {
    if (text.trim() === "" || !secrets.concern()) return undefined;
    const { value, failure } = await attempt(mask);
    return failure || !own ? LEFT_OUT : value;
  };
  try {
    return {
      doesPolicyLoad: own !== undefined,
      args: inArguments(secrets, parts.tool, parts.args),
      tests: await inFile(parts.tests.text, () => inTests(secrets, parts.tests)),
      calls: await inFile(parts.calls, () => inLog(secrets, parts.calls)),
      isSessionLeftOut: parts.snapshot !== undefined && (await inSnapshot(secrets, parts.snapshot)),
    };
  } finally {
    secrets.close();
  }
}

function inArguments(secrets: Secrets, tool: string, args_json: string): Replacement | undefined {
  if (["", "{}"].includes(args_json.trim())) return undefined;
  const masked = secrets.mask(tool, { args_json });
  if (masked === null) return LEFT_OUT;
  return masked.hasSecret ? { text: canonicalize(masked.args), fate: "masked" } : undefined;
}

/** The same object if it has no secret. It throws if there is no telling. */
function maskCall(secrets: Secrets, call: Call): Call {
  const { args = {}, args_json, ...rest } = call;
  const sent = args_json == null ? { args } : { args_json: args_json as string };
  const masked = secrets.mask(typeof call.tool === "string" ? call.tool : undefined, sent);
  if (masked === null) throw new Error("the arguments cannot be read");
  return masked.hasSecret ? { ...rest, args: masked.args } : call;
}

function inLog(secrets: Secrets, log: string): Replacement | undefined {
  const lines = log.split("\n").map((line) => {
    try {
      return line.trim() === "" ? line : maskLine(secrets, line);
    } catch {
      return null;
    }
  });
  const text = lines.filter((line) => line !== null).join("\n");
  if (lines.includes(null)) return { text, fate: "lines_left_out" };
  return text === log ? undefined : { text, fate: "masked" };
}

/** A masked line loses its other keys, which may repeat the secret. */
function maskLine(secrets: Secrets, line: string): string {
  const logged = readJson("A line", line) as Call;
  const { tool, args, arguments: alias, args_json, agent, on_behalf_of, context } = logged;
  if ([args, alias, args_json].filter((given) => given != null).length !== 1) {
    throw new Error("this is not a call");
  }
  const call = { tool, args: args ?? alias, args_json, agent, on_behalf_of, context };
  const masked = maskCall(secrets, call);
  return masked === call ? line : canonicalize(masked);
}

/** Masked tests are written out anew, since an anchor may hold the secret. */
function inTests(secrets: Secrets, source: Source): Replacement | undefined {
  const { tests, ...anchors } = readTests(source);
  const masked = tests.map((test) => maskCall(secrets, test));
  const isClean = masked.every((test, index) => test === tests[index]);
  if (isClean && !callsIn(anchors).some((call) => maskCall(secrets, call) !== call)) {
    return undefined;
  }
  const lines = masked.map((test) => `  ${canonicalize(test)}`);
  return { text: `{"tests": [\n${lines.join(",\n")}\n]}\n`, fate: "masked" };
}

/** Whatever a test could take as a call, or as its arguments. */
function callsIn(anchors: Call): Call[] {
  const objects = (value: unknown): Call[] =>
    typeof value === "object" && value !== null
      ? [value as Call, ...Object.values(value).flatMap(objects)]
      : [];
  return objects(anchors).flatMap((object) => [object, { args: object }]);
}

/** The engine gives YAML back as data only from within a policy. TOML cannot be put there. */
function readTests({ text, format }: Source): Call & { tests: Call[] } {
  borrow({ text: "{}", format: "json" }, (empty) => empty.test(text, { format }));
  if (format === "toml") throw new Error("TOML cannot be nested");
  const nested = text.replace(/^---$/m, "").replaceAll("\n", "\n    ");
  const holder = {
    text: `tools:\n holder:\n  input:\n   const:\n    ${nested}`,
    format: undefined,
  };
  return Object(borrow(holder, sectionsOf)("tools").holder?.input).const;
}

/** A call that has dropped its arguments keeps their fingerprint, so it counts too. */
async function inSnapshot(secrets: Secrets, snapshot: string): Promise<boolean> {
  // At this time no record is too old to be listed.
  const gw = await Gatewright.open({ snapshot, clock: () => 0 });
  try {
    let page = await gw.executions();
    while (page.length > 0) {
      for (const { tool, args } of page) {
        if (args === null ? secrets.concern(tool) : holdsSecret(secrets, tool, args)) return true;
      }
      page = await gw.executions({ after_execution_id: page.at(-1)?.execution_id });
    }
    return false;
  } finally {
    gw.close();
  }
}

/** A listing masks what was secret when the call was made, and more may be by now. */
function holdsSecret(secrets: Secrets, tool: string, args: unknown): boolean {
  return canonicalize(args).includes(MASK) || secrets.mask(tool, { args })?.hasSecret !== false;
}
