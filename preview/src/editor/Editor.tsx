import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { Compartment, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, keymap, placeholder } from "@codemirror/view";
import { effect, type Signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isDark } from "../state/layout";
import { appearance } from "./appearance";

interface Props {
  label: string;
  text: Signal<string>;
  hint?: string;
  /** Run again whenever a signal that it reads changes. */
  extensions: () => Extension;
  /** Ties the editor to other state. It returns what unties it. */
  connect?: (view: EditorView) => (() => void)[];
}

/** A CodeMirror editor on a signal. Tab is left alone, so that it moves on to the next control. */
export function Editor({ label, text, hint = "", extensions, connect }: Props) {
  const parent = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    let shown = text.peek();
    const changing = new Compartment();
    const view = new EditorView({
      parent: parent.current as HTMLDivElement,
      doc: shown,
      extensions: [
        appearance,
        bracketMatching(),
        closeBrackets(),
        drawSelection(),
        history(),
        indentOnInput(),
        placeholder(hint),
        keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        changing.of([]),
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged) return;
          shown = state.doc.toString();
          text.value = shown;
        }),
      ],
    });
    const stops = [
      effect(() => {
        const configured = [extensions(), EditorView.darkTheme.of(isDark.value)];
        view.dispatch({ effects: changing.reconfigure(configured) });
      }),
      text.subscribe((insert) => {
        if (insert === shown) return;
        const changes = { from: 0, to: view.state.doc.length, insert };
        view.dispatch({ changes, selection: { anchor: 0 } });
        view.scrollDOM.scrollTo(0, 0);
      }),
      ...(connect?.(view) ?? []),
    ];
    return () => {
      for (const stop of stops) stop();
      view.destroy();
    };
  }, [text]);

  return <div class="editor" ref={parent} />;
}
