import { foldGutter, foldKeymap } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { destination } from "../state/layout";
import { problems } from "../state/problems";
import { saveFile } from "../state/saving";
import { type FileKey, fields, languageOf } from "../state/workspace";
import { LANGUAGES } from "./appearance";
import { completion } from "./completion";
import { decidingRule, followVerdict } from "./deciding-rule";
import { Editor } from "./Editor";
import { offsetOf, toDiagnostic } from "./places";

const HINTS: Record<FileKey, string> = {
  policy: "Write a policy, or open one. Ctrl+Space suggests keys.",
  tests: "tests:\n  - { tool: my_tool, args: {}, expect: allow }",
  baseline: "An earlier version of the policy, to compare with.",
  calls: 'One call to a line: {"tool": "my_tool", "args": {}}',
};

const tools = [
  lineNumbers(),
  highlightActiveLineGutter(),
  lintGutter(),
  foldGutter({ openText: "⌄", closedText: "›" }),
  keymap.of([...searchKeymap, ...foldKeymap, ...lintKeymap]),
];

function followProblems(view: EditorView, file: FileKey): () => void {
  return problems[file].subscribe(({ text, list }) => {
    if (text !== fields[file].peek()) return;
    const diagnostics = list.map((problem) => toDiagnostic(view.state.doc, problem));
    view.dispatch(setDiagnostics(view.state, diagnostics));
  });
}

function followDestination(view: EditorView, file: FileKey): () => void {
  return destination.subscribe((place) => {
    if (place?.file !== file) return;
    // The editor may be hidden until the page has been drawn again.
    requestAnimationFrame(() => {
      const anchor = offsetOf(view.state.doc, place.line, place.column);
      view.focus();
      view.dispatch({
        selection: { anchor },
        effects: EditorView.scrollIntoView(anchor, { y: "center" }),
      });
    });
  });
}

export function FileEditor({ file, label }: { file: FileKey; label: string }) {
  const save = () => {
    saveFile(file);
    return true;
  };
  const extensions = () => {
    const language = languageOf(file);
    const isPolicy = file === "policy" || file === "baseline";
    return [
      tools,
      LANGUAGES[language],
      keymap.of([{ key: "Mod-s", run: save }]),
      isPolicy && language !== "toml" ? completion : [],
      file === "policy" ? decidingRule : [],
    ];
  };
  const connect = (view: EditorView) => [
    followProblems(view, file),
    followDestination(view, file),
    ...(file === "policy" ? [followVerdict(view)] : []),
  ];
  return (
    <Editor
      label={label}
      text={fields[file]}
      hint={HINTS[file]}
      extensions={extensions}
      connect={connect}
    />
  );
}
