import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { words as wordsFor } from "../src/words.ts";
import { SHARED } from "./shops/shop.mjs";

const { blank, cases } = JSON.parse(readFileSync(new URL("words.json", SHARED)));

test.for(cases)("the words for $name", ({ outcome, words }) => {
  expect(wordsFor({ ...blank, ...outcome })).toBe(words);
});
