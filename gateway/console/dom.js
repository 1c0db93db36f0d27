// Making elements. Text only ever becomes a text node, so nothing in a request can be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties a class name, or properties
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties, ...children) {
  const own = typeof properties === "string" ? { className: properties } : properties;
  return fill(Object.assign(document.createElement(tag), own), ...children);
}

/**
 * @template {HTMLElement} Parent
 * @param {Parent} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if (child) parent.append(child);
  return parent;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Draws again only when the data differs, so that an update elsewhere keeps focus and selection.
 * @template Data
 * @param {(data: Data) => void} draw
 * @returns {(data: Data) => void}
 */
export function onChange(draw) {
  let drawn = "";
  return (data) => {
    const text = JSON.stringify([data]);
    if (text !== drawn) draw(data);
    drawn = text;
  };
}
