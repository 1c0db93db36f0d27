import { jsonLanguage } from "@codemirror/lang-json";
import { EditorView } from "@codemirror/view";
import type { Signal } from "@preact/signals";
import { useId } from "preact/hooks";
import { Editor } from "../editor/Editor";
import { HIDDEN, visible } from "./hidden";
import { Plain } from "./Text";

interface Props {
  label: string;
  text: Signal<string>;
  hint?: string;
}

const LONGEST_SUGGESTION = 200;

/** An input cannot show hidden characters, so they are spelt out below it. */
export function Field({
  label,
  text,
  hint,
  suggestions = [],
}: Props & { suggestions?: string[] | undefined }) {
  const id = useId();
  const offered = suggestions.filter((name) => visible(name, LONGEST_SUGGESTION) === name);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        list={`${id}-names`}
        value={text.value}
        placeholder={hint}
        spellcheck={false}
        autocomplete="off"
        autocapitalize="off"
        onInput={({ currentTarget }) => {
          text.value = currentTarget.value;
        }}
      />
      <datalist id={`${id}-names`}>
        {offered.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {text.value.search(HIDDEN) >= 0 && (
        <small class="wait">
          Hidden characters: <Plain>{text.value}</Plain>
        </small>
      )}
    </div>
  );
}

const jsonExtensions = () => [jsonLanguage, EditorView.lineWrapping];

export function JsonField({ label, text, hint = "" }: Props) {
  return (
    <div class="field">
      <span aria-hidden="true">{label}</span>
      <Editor label={label} text={text} hint={hint} extensions={jsonExtensions} />
    </div>
  );
}
