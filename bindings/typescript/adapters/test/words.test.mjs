import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as source from "../src/words.ts";
import { SHARED } from "./shops/shop.mjs";

const { phrases, blank, cases } = JSON.parse(readFileSync(new URL("words.json", SHARED)));

test("the phrases are those of every SDK", () => {
  const constants = Object.entries(source).filter(([, it]) => typeof it === "string");
  expect(Object.fromEntries(constants)).toEqual(phrases);
});

test.for(cases)("the words for $name", ({ outcome, words }) => {
  expect(source.words({ ...blank, ...outcome })).toBe(words);
});
