/** From the engine's lines and columns to the editor's offsets. */

import type { Diagnostic } from "@codemirror/lint";
import type { Line, Text } from "@codemirror/state";
import { visible } from "../parts/hidden";
import type { Problem } from "../state/problems";

export function lineAt(doc: Text, line: number): Line {
  return doc.line(Math.max(1, Math.min(line, doc.lines)));
}

/** The engine counts characters, and the editor UTF-16 units. */
export function offsetOf(doc: Text, line: number, column: number): number {
  const { from, text } = lineAt(doc, line);
  let units = 0;
  for (let passed = 1; passed < column && units < text.length; passed++) {
    units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
  }
  return from + units;
}

export function toDiagnostic(doc: Text, problem: Problem): Diagnostic {
  const { severity, line, column, text, suggestion } = problem;
  const { text: lineText, to: end, from: start } = lineAt(doc, line);
  const place = offsetOf(doc, line, column);
  // Quoted text begins one character after its place.
  const from = [place, place + 1].find((at) => text && lineText.startsWith(text, at - start));
  const message = visible(problem.message);
  if (from === undefined) return { severity, message, from: place, to: end };

  const actions = suggestion === null || !/^[\w.:-]+$/.test(text) ? [] : [replacement(suggestion)];
  return { severity, message, from, to: from + text.length, actions };
}

function replacement(insert: string): NonNullable<Diagnostic["actions"]>[number] {
  return {
    name: `Use ${visible(insert)}`,
    apply: (view, from, to) => view.dispatch({ changes: { from, to, insert } }),
  };
}
