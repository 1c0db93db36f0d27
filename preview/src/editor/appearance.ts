import { json } from "@codemirror/lang-json";
import { yaml } from "@codemirror/lang-yaml";
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import type { Extension } from "@codemirror/state";
import { highlightSpecialChars } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import { escaped, HIDDEN } from "../parts/hidden";

export const LANGUAGES = { yaml: yaml(), json: json(), toml: StreamLanguage.define(toml) };

/** The colours are in `styles/editor.css`. */
export const highlighter = tagHighlighter([
  { tag: tags.propertyName, class: "token-key" },
  { tag: tags.string, class: "token-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.labelName], class: "token-atom" },
  { tag: tags.comment, class: "token-comment" },
  { tag: tags.punctuation, class: "token-punctuation" },
]);

export const appearance: Extension = [
  syntaxHighlighting(highlighter),
  highlightSpecialChars({
    specialChars: HIDDEN,
    render: (code) =>
      Object.assign(document.createElement("span"), {
        className: "escape",
        textContent: escaped(String.fromCodePoint(code)),
      }),
  }),
];
