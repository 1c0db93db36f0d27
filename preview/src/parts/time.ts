const UNITS: [string, number][] = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
];

/** The two largest units, such as `3 h 20 min`. */
export function duration(ms: number): string {
  const parts = UNITS.map(([unit, size], index) => {
    const amount = Math.floor((ms % (UNITS[index - 1]?.[1] ?? Infinity)) / size);
    return amount > 0 ? `${amount} ${unit}` : "";
  });
  return parts.filter(Boolean).slice(0, 2).join(" ") || "0 s";
}

/** Empty for a time that is past the end of the calendar. */
export function moment(ms: number): string {
  const options = {
    weekday: "short",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  } as const;
  const date = new Date(ms);
  return Number.isNaN(date.getTime()) ? "" : date.toLocaleString("en", options);
}
