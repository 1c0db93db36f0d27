// The pieces that several views are made of.

import { fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** How many entries the server puts in a page. */
const PAGE = 50;
/** Longer JSON is shown without colours, which would take an element for each value. */
const COLOURED_CHARS = 100_000;
const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]|[^"{}[\],:]+)/g;

const TONES = {
  good: ["allowed", "allowed_with_audit", "answered", "approved", "intact", "succeeded"],
  wait: ["open", "pending_approval", "running", "unknown", "unverifiable"],
  bad: ["aborted", "broken", "denied", "expired", "failed", "rejected", "safe_draft"],
};

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/** @param {string} word */
export const toneOf = (word) =>
  Object.entries(TONES).find(([, words]) => words.includes(word))?.[0] ?? "plain";

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} word */
export const phrase = (word) =>
  word === "pending_approval" ? "Waiting" : sentence(word.replaceAll("_", " "));

/** @param {string} word */
export const badge = (word) => h("span", `badge ${toneOf(word)}`, phrase(word));

/** @param {string | null | undefined} text */
export const name = (text) => !!text && h("code", "", text);

/** @param {{ actor: string, person: string | null }} requester */
export const requester = ({ actor, person }) => [name(actor), person && " for ", name(person)];

/** @param {number} atMs */
function fromNow(atMs) {
  const span = atMs - Date.now();
  const [unit, size] = UNITS.find(([, size]) => Math.abs(span) >= size) ?? [];
  if (!unit || !size) return span > 0 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(span / size), unit);
}

/** @param {number} atMs */
export const moment = (atMs) =>
  new Date(atMs).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {number} atMs */
export const time = (atMs) =>
  h("time", { dateTime: new Date(atMs).toISOString(), title: moment(atMs) }, fromNow(atMs));

export function updateTimes() {
  for (const each of document.querySelectorAll("time")) {
    each.textContent = fromNow(Date.parse(each.dateTime));
  }
}

/**
 * Lays JSON text out without parsing it, so that every digit and escape stays as it is.
 * @param {string} text
 */
export function indented(text) {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  return text.replace(JSON_TOKEN, (token) => {
    depth += Number(token === "{" || token === "[") - Number(token === "}" || token === "]");
    if (token === "{" || token === "[" || token === ",") return token + newLine();
    if (token === "}" || token === "]") return newLine() + token;
    return token === ":" ? ": " : token;
  });
}

/** @param {string} text */
export function json(text) {
  const block = h("pre", { className: "json", tabIndex: 0 });
  if (text.length > COLOURED_CHARS) return fill(block, text);
  const tokens = indented(text).match(JSON_TOKEN) ?? [];
  const coloured = tokens.map((token, index) => {
    if (token.startsWith('"')) return h("span", tokens[index + 1] === ":" ? "key" : "text", token);
    return /\w/.test(token) ? h("span", "scalar", token) : token;
  });
  return fill(block, coloured);
}

/** @param {Record<string, Child | Child[]>} values those that are missing are left out */
export function facts(values) {
  const given = Object.entries(values).filter(([, value]) => [value].flat().some(Boolean));
  const rows = given.flatMap(([label, value]) => [h("dt", "", label), h("dd", "", value)]);
  return h("dl", "card facts", rows);
}

/**
 * @param {string} title
 * @param {(Child | Child[])[]} children
 */
export const section = (title, ...children) => h("section", "", h("h3", "", title), ...children);

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => h("label", "field", h("span", "", label), control);

/** @param {unknown} error */
export const problem = (error) =>
  h(
    "p",
    { className: "notice bad", role: "alert" },
    sentence(error instanceof Error ? error.message : String(error)),
  );

/**
 * Buttons that each send something, one at a time, with any refusal shown below them.
 * @param {[label: string, kind: string, act: () => Promise<unknown>][]} actions
 */
export function buttons(actions) {
  const outcome = h("div", "");
  const all = actions.map(([label, kind, act]) => {
    const onclick = async () => {
      for (const button of all) button.disabled = true;
      fill(outcome, await act().then(() => null, problem));
      for (const button of all) button.disabled = false;
    };
    return h("button", { type: "button", className: `button ${kind}`, onclick }, label);
  });
  return h("div", "", h("div", "row actions", all), outcome);
}

/**
 * A list that grows a page at a time, and keeps its length when it is read again.
 * @template Item
 * @param {(last: Item | undefined) => Promise<Item[]>} read
 * @param {(item: Item) => HTMLElement} draw
 * @param {string} whenEmpty
 * @returns {import("./api.js").View}
 */
export function pagedList(read, draw, whenEmpty) {
  const element = h("div", "");
  let pages = 1;
  let drawn = "";
  async function refresh() {
    /** @type {Item[]} */
    const items = [];
    for (let page = 0; page < pages && items.length === page * PAGE; page++) {
      items.push(...(await read(items.at(-1))));
    }
    if (drawn === JSON.stringify([pages, items])) return;
    drawn = JSON.stringify([pages, items]);
    const showMore = () => {
      pages += 1;
      return refresh();
    };
    const rows = items.map((item) => h("li", "", draw(item)));
    fill(
      element,
      rows.length > 0 ? h("ul", "card list", rows) : h("p", "card empty", whenEmpty),
      items.length === pages * PAGE && buttons([["Show more", "", showMore]]),
    );
  }
  return { element, refresh };
}
