/** The ways out: a file, a snapshot, a link, or a copy of the whole page. */

import type { Withheld } from "../engine/sharing";
import { engine } from "../engine/workers";
import { encodeLink } from "./link";
import { everything, type Opening } from "./opening";
import { orThrow } from "./play";
import { markSaved } from "./unsaved";
import { type FileKey, fields, fileName, formatOf } from "./workspace";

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

/** Fragments for a link or a page. `whole` is null if nothing had to be withheld from `safe`. */
export interface Sharing {
  safe: string;
  whole: string | null;
  withheld: Withheld;
}

export async function prepareSharing(): Promise<Sharing> {
  const all = await everything();
  const { workspace, session } = all;
  const source = (file: FileKey) => ({
    text: workspace[file],
    format: formatOf(workspace[`${file}_name`]),
  });
  const withheld = await engine.withhold({
    ...workspace,
    policy: source("policy"),
    baseline: source("baseline"),
    tests: source("tests"),
    snapshot: session?.snapshot,
  });
  const { args_json: args, tests, calls, snapshot } = withheld;
  const safe = await encodeLink({
    workspace: {
      ...workspace,
      args: args?.text ?? workspace.args,
      tests: tests?.text ?? workspace.tests,
      calls: calls?.text ?? workspace.calls,
    },
    session: snapshot ? undefined : session,
  });
  const whole = args || tests || calls || snapshot ? await encodeLink(all) : null;
  return { safe, whole, withheld };
}

/** Null if a browser would not open it. */
export function linkTo(fragment: string): string | null {
  const link = `${location.href.split("#")[0]}#${fragment}`;
  return link.length <= LONGEST_LINK ? link : null;
}

/** The page is one file, so a copy of it with the link inside opens anywhere, even offline. */
export function savePage(fragment: string): void {
  const opening: Opening = { link: fragment };
  const head = document.head.cloneNode(true) as HTMLHeadElement;
  head.querySelector("#opening")?.replaceChildren(JSON.stringify(opening));
  const body = '<body><div id="app"></div></body>';
  download("policy-preview.html", `<!doctype html><html lang="en">${head.outerHTML}${body}</html>`);
}
