/** A link's fragment: `v1.`, then gzipped JSON in base64url. The gzip checksum finds damage. */

import type { SavedSession } from "../engine/session";
import { BLANK, FIELD_NAMES, type Workspace } from "./workspace";

export interface Shared {
  workspace: Workspace;
  session?: SavedSession | undefined;
}

const PREFIX = "v1.";
/** A small link can unpack to far more than a page can hold. */
const LARGEST_MIB = 128;
/** The last moment that a `Date` can show, less room for the clock to move. */
const LATEST_MS = 8e15;

export async function encodeLink(shared: Shared): Promise<string> {
  const packed = new Blob([JSON.stringify(shared)])
    .stream()
    .pipeThrough(new CompressionStream("gzip"));
  const bytes = await new Response(packed).bytes();
  return PREFIX + bytes.toBase64({ alphabet: "base64url", omitPadding: true });
}

export async function decodeLink(fragment: string): Promise<Shared> {
  let size = 0;
  const isTooLarge = () => size > LARGEST_MIB << 20;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (isTooLarge()) output.error();
      else output.enqueue(chunk);
    },
  });
  try {
    if (!fragment.startsWith(PREFIX)) throw new Error("no prefix");
    const packed = Uint8Array.fromBase64(fragment.slice(PREFIX.length), { alphabet: "base64url" });
    const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    return toShared(await new Response(unpacked.pipeThrough(limit)).json());
  } catch (cause) {
    const message = isTooLarge()
      ? `This link holds more than the limit of ${LARGEST_MIB} MiB.`
      : "This link is damaged, perhaps cut short on its way. Ask for it again.";
    throw new Error(message, { cause });
  }
}

function toShared({ workspace: given, session }: Shared): Shared {
  const workspace = { ...BLANK };
  for (const name of FIELD_NAMES) workspace[name] = given[name] ?? BLANK[name];
  const isTime = (ms: number) => Number.isInteger(ms) && ms >= 0 && ms < LATEST_MS;
  const isSound =
    Object.values(workspace).every((value) => typeof value === "string") &&
    (session === undefined ||
      (typeof session.snapshot === "string" &&
        [session.now_ms, session.started_at_ms].every(isTime) &&
        session.runs.every(([, { tried, ran }]) => [tried, ran].every(Number.isInteger))));
  if (!isSound) throw new Error("wrong shape");
  return { workspace, session };
}
