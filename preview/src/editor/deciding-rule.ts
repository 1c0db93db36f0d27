/** Marks the rule that decided the call, in the colour of the verdict. */

import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { RuleTrace } from "gatewright";
import { toneOf } from "../parts/Badge";
import { checked } from "../state/results";
import { fields } from "../state/workspace";
import { lineAt } from "./places";

const MOST_LINES = 200;

const setMarks = StateEffect.define<DecorationSet>();

export const decidingRule = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) =>
    effects.find((effect) => effect.is(setMarks))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Where each of a rule's lines starts. It runs on while lines are deeper, or in TOML to a gap. */
function linesOf(doc: Text, rule: RuleTrace): number[] {
  const first = lineAt(doc, rule.line);
  const depth = first.text.trim().startsWith("[[") ? -1 : first.text.search(/\S/);
  const lastTest = Math.max(...rule.tests.slice(0, MOST_LINES).map((test) => test.line));
  const starts = [first.from];
  for (let number = first.number + 1; number <= doc.lines && starts.length < MOST_LINES; number++) {
    const { text, from } = doc.line(number);
    const isGapInside = text.trim() === "" && number < lastTest;
    if (!isGapInside && (text.search(/\S/) <= depth || text.startsWith("[["))) break;
    starts.push(from);
  }
  return starts;
}

export function followVerdict(view: EditorView): () => void {
  let shownRule: string | undefined;
  return checked.subscribe((latest) => {
    if (latest?.question[0].text !== fields.policy.peek()) return;
    const { verdict, deciding: rule } = latest.answer.value ?? {};
    const starts = rule ? linesOf(view.state.doc, rule) : [];
    const mark = Decoration.line({ class: `deciding ${toneOf(verdict?.effect ?? "")}` });
    const effects: StateEffect<unknown>[] = [
      setMarks.of(Decoration.set(starts.map((from) => mark.range(from)))),
    ];
    // The text must not move away from someone who is typing in it.
    if (starts[0] !== undefined && rule?.id !== shownRule && !view.hasFocus) {
      const { top } = view.lineBlockAt(starts[0]);
      const { bottom } = view.lineBlockAt(starts.at(-1) ?? 0);
      const { scrollTop, clientHeight } = view.scrollDOM;
      const isInSight = top >= scrollTop && bottom <= scrollTop + clientHeight;
      if (!isInSight) effects.push(EditorView.scrollIntoView(starts[0], { y: "center" }));
    }
    shownRule = rule?.id ?? shownRule;
    view.dispatch({ effects });
  });
}
