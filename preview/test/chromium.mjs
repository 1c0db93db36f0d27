import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The system's Chromium: the one that `CHROMIUM` names, or else the first on the path. */
export function findChromium() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
    NAMES.map((name) => join(folder, name)),
  );
  const path = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (path === undefined) throw new Error("install Chromium, or set CHROMIUM to its path");
  return path;
}

export function launchChromium({ isOptimized = false } = {}) {
  // Only an unoptimized module is over the 8 MB that Chromium compiles on a page's own thread.
  const features = isOptimized ? [] : ["--enable-features=WebAssemblyUnlimitedSyncCompilation"];
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-quic", "--disable-gpu", ...features],
  });
}
