/** The ways in: an example, a link, a file or a snapshot. Each can be undone. */

import { engine } from "../engine/workers";
import { EXAMPLES, type Example, workspaceOf } from "../examples";
import { decodeLink, type Shared } from "./link";
import { notify, reporting } from "./notice";
import { move, orThrow } from "./play";
import { markSaved } from "./unsaved";
import { BLANK, FIELD_NAMES, type FileKey, formatOf, read, write } from "./workspace";

const LARGEST_FILE_MIB = 64;

/** What `serve.mjs`, or a saved copy of the page, puts in the element `#opening`. */
export interface Opening {
  file?: { name: string; base64: string };
  link?: string;
}

export async function everything(): Promise<Shared> {
  return { workspace: read(...FIELD_NAMES), session: orThrow(await engine.save()) };
}

async function show({ workspace, session }: Shared): Promise<void> {
  orThrow(await move(engine.restore(session)), "Its approvals cannot be restored: ");
  write(workspace);
}

export async function undoably(text: string, change: () => Promise<void>): Promise<void> {
  const before = await everything();
  await change();
  notify({ tone: "plain", text, undo: () => reporting(() => show(before)) });
}

export function openExample(example: Example): Promise<void> {
  return undoably(`Opened the example “${example.title}”.`, async () => {
    await show({ workspace: { ...workspaceOf(example), ...read("view") } });
    markSaved();
  });
}

export function startOver(): Promise<void> {
  return undoably("Cleared the session.", async () =>
    orThrow(await move(engine.restore(undefined))),
  );
}

/** Line endings become those of the editor, so that opening a file does not count as editing it. */
function decode(name: string, bytes: BufferSource): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${name} is not UTF-8 text. Save it as UTF-8, and open it again.`);
  }
}

async function textOf(file: File): Promise<string> {
  if (file.size > LARGEST_FILE_MIB << 20) {
    throw new Error(`${file.name} is larger than the limit of ${LARGEST_FILE_MIB} MiB.`);
  }
  return decode(file.name, await file.arrayBuffer());
}

export function openFileAs(key: FileKey, file: File): Promise<void> {
  return undoably(`Opened ${file.name}.`, async () => {
    write({ [key]: await textOf(file), [`${key}_name`]: file.name });
    if (key === "policy") write({ example: "" });
    markSaved(key);
  });
}

export function importSnapshot(file: File): Promise<void> {
  return undoably(`Imported ${file.name}, with its policy.`, async () => {
    const imported = await move(engine.importSnapshot(await textOf(file)));
    const { text, format } = orThrow(imported, `${file.name} was not imported: `);
    write({
      policy: text,
      policy_name: `policy.${format === "toml" ? format : "yaml"}`,
      example: "",
    });
  });
}

/** Opens the page on the first that works of its link, what it was given, and an example. */
export async function openPage({ file, link }: Opening): Promise<void> {
  let workspace = workspaceOf(EXAMPLES[0]);
  await reporting(async () => {
    if (file === undefined) return;
    const policy = decode(file.name, Uint8Array.fromBase64(file.base64));
    const baseline_name = `baseline${/\.\w+$/.exec(file.name) ?? ""}`;
    workspace = { ...BLANK, policy, policy_name: file.name, baseline: policy, baseline_name };
    // A first call to start from, made of the policy's own names.
    const { loaded } = await engine.review({ text: policy, format: formatOf(file.name) });
    workspace.tool = loaded?.names.tools[0] ?? "";
    workspace.agent = loaded?.names.agents[0] ?? BLANK.agent;
  });
  let isShown = false;
  await reporting(async () => {
    const fragment = location.hash.slice(1) || link;
    if (!fragment) return;
    await show(await decodeLink(fragment));
    isShown = true;
  });
  if (!isShown) write(workspace);
  markSaved();

  addEventListener("hashchange", () => {
    if (location.hash.length <= 1) return;
    reporting(() =>
      undoably("Opened the link.", async () => show(await decodeLink(location.hash.slice(1)))),
    );
  });
}
