/** The ways out: a file, a snapshot, a link, or a copy of the whole page. */

import { engine } from "../engine/workers";
import { encodeLink } from "./link";
import { everything, type Opening } from "./opening";
import { orThrow } from "./play";
import { markSaved } from "./unsaved";
import { type FileKey, fields, fileName } from "./workspace";

/** Chromium's limit for an address. */
const LONGEST_LINK = 2 ** 21;

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function saveFile(file: FileKey): void {
  download(fileName(file), fields[file].value);
  markSaved(file);
}

export async function exportSnapshot(): Promise<void> {
  const saved = orThrow(await engine.save());
  if (saved) download("snapshot.json", saved.snapshot);
}

/** Null if a browser would not open it. */
export async function shareLink(): Promise<string | null> {
  const link = `${location.href.split("#")[0]}#${await encodeLink(await everything())}`;
  return link.length <= LONGEST_LINK ? link : null;
}

/** The page is one file, so a copy of it with the link inside opens anywhere, even offline. */
export async function savePage(): Promise<void> {
  const opening: Opening = { link: await encodeLink(await everything()) };
  const head = document.head.cloneNode(true) as HTMLHeadElement;
  head.querySelector("#opening")?.replaceChildren(JSON.stringify(opening));
  const body = '<body><div id="app"></div></body>';
  download("policy-preview.html", `<!doctype html><html lang="en">${head.outerHTML}${body}</html>`);
}
