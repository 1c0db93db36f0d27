const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5";

const PATHS = {
  check: "m3.5 8.5 3 3 6-7",
  cross: "m4 4 8 8m0-8-8 8",
  dash: "M4.5 8h7",
  question: "M5.75 6a2.25 2.25 0 1 1 3.4 1.9C8.4 8.4 8 8.8 8 9.75M8 12.25v.01",
  person: "M8 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M3 13.5c.5-2.3 2.4-3.5 5-3.5s4.5 1.2 5 3.5",
  warning: "M8 2.25 14.25 13H1.75zM8 6.5v3m0 1.75v.01",
  clock: `${CIRCLE}M8 4.75V8l2.25 1.5`,
  bell: "M4 7a4 4 0 0 1 8 0c0 3 1.25 4.25 1.25 4.25H2.75S4 10 4 7m2.75 6.5h2.5",
  play: "M5 3.25v9.5L12.5 8z",
  up: "M8 13V3M4 7l4-4 4 4",
  arrow: "M3 8h10M9 4l4 4-4 4",
  chevron: "m6 4 4 4-4 4",
  open: "M2 12.5v-9h4l1.5 1.75H14v7.25z",
  save: "M8 2.5v7.5M4.75 7 8 10.25 11.25 7M3 13.25h10",
  link: "m6.5 9.5 3-3M7.25 4.5l.9-.9a3 3 0 0 1 4.25 4.25l-.9.9M8.75 11.5l-.9.9A3 3 0 0 1 3.6 8.15l.9-.9",
  sun: "M8 5.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5M8 1.5v1m0 11v1M1.5 8h1m11 0h1M3.4 3.4l.7.7m7.8 7.8.7.7m0-9.2-.7.7m-7.8 7.8-.7.7",
  moon: "M13.5 9.5A5.75 5.75 0 0 1 6.5 2.5a5.75 5.75 0 1 0 7 7",
  file: "M4 2h5l3 3v9H4zm5 0v3h3",
};

export type IconName = keyof typeof PATHS;

/** Without a label, it only decorates the words beside it. */
export function Icon({ name, label }: { name: IconName; label?: string }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={!label}>
      <path d={PATHS[name]} />
    </svg>
  );
}
