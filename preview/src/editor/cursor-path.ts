/** Finds the keys that lead to the cursor, in YAML or JSON that is only half written. */

import { yamlLanguage } from "@codemirror/lang-yaml";
import type { Text } from "@codemirror/state";

/** A key, or `0` for an item of a list. */
export type Path = (string | 0)[];

/** Stands for the word being typed. */
const HOLE = "_hole_";
const LONGEST_CONTEXT = 10_000;

/** A list's dash may stand level with its key, and is still inside it. */
function depthOf(line: string): number {
  const indent = line.search(/\S/);
  return line.startsWith("- ", indent) ? indent + 0.5 : indent;
}

/** The lines that `last` is nested in. They are all that must be parsed, however long the file. */
function ancestry(doc: Text, lineNumber: number, last: string): string {
  const lines = [last];
  for (let number = lineNumber - 1, depth = depthOf(last); number > 0 && depth > 0; number--) {
    const { text } = doc.line(number);
    if (/^\s*(#|$)/.test(text) || depthOf(text) >= depth) continue;
    depth = depthOf(text);
    lines.unshift(text);
  }
  return lines.join("\n");
}

/** The brackets that would close those that `text` leaves open. */
function closers(text: string): string {
  const open: string[] = [];
  for (const [token] of text.matchAll(/"[^"\n]*"|'[^'\n]*'|\s#.*|[[\]{}]/g)) {
    if (token === "[" || token === "{") open.push(token === "[" ? "]" : "}");
    else if (token === open.at(-1)) open.pop();
  }
  return open.reverse().join("");
}

/** `from` is where the word starts. After a colon, the path ends with the key before it. */
export function pathTo(doc: Text, from: number): { path: Path; isValue: boolean } | undefined {
  const line = doc.lineAt(from);
  const before = line.text.slice(0, from - line.from).replace(/["']$/, "");
  if (before.length > LONGEST_CONTEXT || !/(^|[-:,[{])\s*$/.test(before)) return undefined;
  const isValue = /:\s*$/.test(before);
  if (/(^|\s)#/.test(before) || /[^"]:$|-$/.test(before)) return undefined;

  const text = ancestry(doc, line.number, before + (isValue ? HOLE : `${HOLE}: ${HOLE}`));
  if (text.length > LONGEST_CONTEXT) return undefined;
  const path: Path = [];
  const cursor = yamlLanguage.parser.parse(text + closers(text)).cursorAt(text.length, -1);
  do {
    const key = cursor.name === "Pair" && cursor.node.getChild("Key");
    if (key) path.unshift(text.slice(key.from, key.to).replace(/^["']|["']$/g, ""));
    if (cursor.name.endsWith("Sequence")) path.unshift(0);
  } while (cursor.parent());
  return { path: path.filter((step) => step !== HOLE), isValue };
}
