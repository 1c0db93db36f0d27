/** Suggests keys and values from the policy's schema, and the names that the policy defines. */

import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { engine } from "../engine/workers";
import { visible } from "../parts/hidden";
import { names } from "../state/results";
import { type Path, pathTo } from "./cursor-path";
import { keysOf, type Schema, schemasAt, valuesOf } from "./schema";

const WORD = /[\w.$]*/;
const WHOLE_WORD = /^[\w.$]*$/;

let schema: Promise<Schema> | undefined;

function namedValues(path: Path): string[] {
  const { tools = [], agents = [], gates = [], bindings = [], people = [] } = names.peek() ?? {};
  const key = path.findLast((step) => step !== 0);
  if (key === "approvers" && path.length > 1) return [...bindings, ...people];
  if (path[0] !== "rules") return [];
  return key === "tool" ? tools : key === "agent" ? agents : key === "gate" ? gates : [];
}

function conditionPaths(root: Schema, schemas: Schema[], path: Path): string[] {
  const isOnItems = path.includes("some") || path.includes("every");
  if (isOnItems || !schemas.some((each) => each === root.$defs?.when)) return [];
  return [...(names.peek()?.fields ?? []).map((field) => `args.${field}`), "agent", "on_behalf_of"];
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const { from, text } = context.matchBefore(WORD) ?? { from: context.pos, text: "" };
  const found = pathTo(context.state.doc, from);
  const isAfterColon = context.matchBefore(/: /) !== null;
  if (!found || !(text || isAfterColon || context.explicit)) return null;

  schema ??= engine.schema() as Promise<Schema>;
  const root = await schema;
  const { path, isValue } = found;
  const schemas = schemasAt(root, path);
  const needsColon = !/^\w*["']?\s*:|^\w*["']/.test(
    context.state.sliceDoc(context.pos, context.pos + 80),
  );
  const key = (label: string, info?: string): Completion => ({
    label,
    type: "property",
    apply: needsColon ? `${label}: ` : label,
    ...(info && { info: info.replaceAll("`", "") }),
  });

  const values = isValue || path.at(-1) === 0 ? [...valuesOf(schemas), ...namedValues(path)] : [];
  const keys = [
    ...conditionPaths(root, schemas, path).map((label) => key(label)),
    ...Array.from(keysOf(schemas), ([label, { description }]) => key(label, description)),
  ];
  const options = [...values.map((label) => ({ label })), ...(isValue ? [] : keys)];
  const shown = options.filter(({ label }) => label.length <= 100 && visible(label) === label);
  return { from, options: shown, validFor: WHOLE_WORD };
}

export const completion: Extension = autocompletion({
  override: [complete],
  icons: false,
  activateOnCompletion: ({ type }) => type === "property",
});
