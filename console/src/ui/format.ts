const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const day = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });

/** In the reader's time zone, with the day if it is not today. */
export function formatTime(iso: string, { precise = false } = {}): string {
  const date = new Date(iso);
  const time = clock.format(date);
  if (date.toDateString() !== new Date().toDateString()) return `${day.format(date)} ${time}`;
  return precise ? `${time}.${String(date.getMilliseconds()).padStart(3, "0")}` : time;
}

/** The command line names a group by its command and the time of its start. */
export const formatGroup = (group: string) =>
  group.replace(/^(\w)(\w*) of (\d{4}-[\d-]+T[\d:.]+Z)$/, (whole, first, rest, time) =>
    Date.parse(time) ? `${first.toUpperCase()}${rest} at ${formatTime(time)}` : whole,
  );

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export const formatCount = (count: number) => count.toLocaleString("en");

export const some = (count: number, noun: string) =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export const formatJson = (value: unknown) => JSON.stringify(value, null, 2);

export const sameJson = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** Stands in for a secret on screen. A token's prefix stays, since it tells the kinds apart. */
export const mask = (secret: string) =>
  secret.replace(/[^/]+$/, (key) => key.slice(0, 4) + "•".repeat(20));
