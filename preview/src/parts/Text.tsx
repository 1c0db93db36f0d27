/** Whatever comes from a policy, a call or a file reaches the page through one of these. */

import { jsonLanguage } from "@codemirror/lang-json";
import { highlightCode } from "@lezer/highlight";
import type { ComponentChild } from "preact";
import { highlighter } from "../editor/appearance";
import { visible } from "./hidden";

const LONGEST_NAME = 120;
const LONGEST_MESSAGE = 1000;
const LONGEST_JSON = 2000;

export function Name({ children }: { children: string }) {
  return <bdi class="name">{visible(children, LONGEST_NAME)}</bdi>;
}

export function Plain({ children }: { children: string }) {
  return <bdi>{visible(children, LONGEST_MESSAGE)}</bdi>;
}

/** One of the engine's messages, in which backticks mark names. */
export function Message({ children }: { children: string }) {
  const pieces = visible(children, LONGEST_MESSAGE).split(/`([^`]+)`/);
  return (
    <span class="message">
      {pieces.map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}
    </span>
  );
}

export function Json({ children }: { children: string }) {
  const text = visible(children, LONGEST_JSON);
  const tokens: ComponentChild[] = [];
  highlightCode(
    text,
    jsonLanguage.parser.parse(text),
    highlighter,
    (token, classes) => tokens.push(<span class={classes}>{token}</span>),
    () => tokens.push("\n"),
  );
  const rest = children.length - LONGEST_JSON;
  return (
    <code class="json">
      {tokens}
      {rest > 0 && <span class="faint"> and {count(rest, "more character")}</span>}
    </code>
  );
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** One of the engine's stable words, such as `pending_approval`, as a phrase. */
export function phrase(word: string): string {
  return word.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
}
