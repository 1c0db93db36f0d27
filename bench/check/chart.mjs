// Draws each input's ratio against the libraries, on a scale of doublings.

const WAYS = { "Node addon": "#1b7f5c", "Python module": "#2f62d6", "Chromium wasm": "#c2620a" };
const TICKS = [0.5, 1, 2, 4, 8];
const [LEFT, TOP, WIDTH, ROW] = [190, 64, 500, 20];

const xOf = (ratio) => {
  const [least, most] = [TICKS[0], TICKS.at(-1)];
  const share = Math.log2(Math.min(Math.max(ratio, least), most) / least) / Math.log2(most / least);
  return Math.round(LEFT + share * WIDTH);
};
const text = (x, y, anchor, words, fill = "#222") =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}" fill="${fill}">${words}</text>`;
const line = (x1, y1, x2, y2, stroke) => `<path d="M${x1} ${y1}L${x2} ${y2}" stroke="${stroke}"/>`;

export function chart(rows) {
  const shown = rows.filter(({ way, peer }) => way in WAYS && peer === "libraries");
  const inputs = [...new Set(shown.map(({ input }) => input))].filter((it) => !/×|JSON/.test(it));
  const yOf = (input) => TOP + (inputs.indexOf(input) + 0.5) * ROW;
  const bottom = TOP + inputs.length * ROW;
  const title = "How many times as fast as the best libraries";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 730 ${bottom + 30}" font-family="sans-serif" font-size="13">`,
    `<title>${title}</title><rect width="100%" height="100%" fill="#fff"/>`,
    text(LEFT, 22, "start", title),
    ...Object.entries(WAYS).map(([way, fill], at) =>
      text(LEFT + at * 140, 46, "start", `● ${way}`, fill),
    ),
    ...TICKS.flatMap((tick) => [
      line(xOf(tick), TOP, xOf(tick), bottom, tick === 1 ? "#222" : "#ccc"),
      text(xOf(tick), bottom + 18, "middle", tick === TICKS.at(-1) ? `${tick} or more` : tick),
    ]),
    ...inputs.flatMap((input) => [
      line(LEFT, yOf(input), LEFT + WIDTH, yOf(input), "#eee"),
      text(LEFT - 14, yOf(input) + 4, "end", input),
    ]),
    ...shown
      .filter(({ input }) => inputs.includes(input))
      .map(
        ({ way, input, ratio }) =>
          `<circle cx="${xOf(ratio)}" cy="${yOf(input)}" r="5" fill="${WAYS[way]}" opacity=".85"/>`,
      ),
    "</svg>\n",
  ].join("\n");
}
