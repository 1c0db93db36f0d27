/** What is in sight. */

import { batch, effect, signal } from "@preact/signals";
import type { FileKey } from "./workspace";

export const openFile = signal<FileKey>("policy");

/** A narrow screen shows one pane at a time. */
export const narrowPane = signal<"files" | "results">("results");

export interface Place {
  file: FileKey;
  line: number;
  column: number;
}

/** Where the cursor was last sent. */
export const destination = signal<Place | null>(null);

export function goTo(file: FileKey, line = 1, column = 1): void {
  batch(() => {
    openFile.value = file;
    narrowPane.value = "files";
    destination.value = { file, line, column };
  });
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
export const isDark = signal(prefersDark.matches);
prefersDark.addEventListener("change", ({ matches }) => {
  isDark.value = matches;
});
effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
});
