/** The page stores nothing, so it asks before edits are left behind. */

import { signal } from "@preact/signals";
import { FILES, type FileKey, fields, read } from "./workspace";

const saved = signal(read(...FILES));

export function isUnsaved(file: FileKey): boolean {
  return fields[file].value !== saved.value[file];
}

/** One file, or all of them. */
export function markSaved(file?: FileKey): void {
  saved.value = { ...saved.value, ...(file ? read(file) : read(...FILES)) };
}

addEventListener("beforeunload", (event) => {
  if (FILES.some(isUnsaved)) event.preventDefault();
});
