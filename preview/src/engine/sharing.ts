/** What can be shared without the value of any secret field. */

import { type Masked, Policy, type Replacement } from "gatewright";
import { attempt } from "./attempt";
import { borrow, type Source } from "./inputs";

interface Parts {
  policy: Source;
  baseline: Source;
  tool: string;
  args: string;
  tests: Source;
  calls: string;
  snapshot: string | undefined;
}

export interface Withheld extends Masked {
  /** False if the policy does not load, or the parts are too large. Then none of them is shared. */
  isSearched: boolean;
}

export async function withhold(parts: Parts): Promise<Withheld> {
  const { tool, args: args_json, calls, tests, snapshot } = parts;
  const texts = { tool, args_json, calls, tests: tests.text, tests_format: tests.format, snapshot };
  const { text, format } = parts.baseline;
  const { value: baseline } = await attempt(() => Policy.parse(text, { format }));
  const { value: masked } = await attempt(() =>
    borrow(parts.policy, (policy) => policy.mask({ ...texts, baseline })),
  );
  baseline?.close();
  if (masked) return { ...masked, isSearched: true };
  return {
    args_json: leftOut(args_json),
    calls: leftOut(calls),
    tests: leftOut(tests.text),
    snapshot: leftOut(snapshot),
    isSearched: false,
  };
}

function leftOut(text = ""): Replacement | null {
  return ["", "{}"].includes(text.trim()) ? null : { text: "", fate: "left_out" };
}
