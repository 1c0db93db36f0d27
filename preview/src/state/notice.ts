import { signal } from "@preact/signals";

export interface Notice {
  tone: "plain" | "bad";
  text: string;
  undo?: () => void;
}

const SHOWN_MS = 8000;

export const notice = signal<Notice | null>(null);

/** Bad news stays until it is dismissed. */
export function notify(next: Notice): void {
  notice.value = next;
  if (next.tone === "bad") return;
  setTimeout(() => {
    if (notice.value === next) notice.value = null;
  }, SHOWN_MS);
}

/** Does something that a person asked for, and tells them if it fails. */
export async function reporting(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (thrown) {
    notify({ tone: "bad", text: thrown instanceof Error ? thrown.message : String(thrown) });
  }
}
