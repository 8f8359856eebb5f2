const compactFormat = new Intl.NumberFormat("en", { notation: "compact" });

/** Exact up to 9,999, and like 12K above. */
export const compact = (count: number): string =>
  count < 10_000 ? count.toLocaleString() : compactFormat.format(count);

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** `userTask` as "User task". */
export const spelledOut = (name: string): string =>
  capitalized(name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));

export const fileName = (path: string): string => path.replace(/^.*\//, "");

const units = { d: 86_400_000, h: 3_600_000, min: 60_000, s: 1000, ms: 1 };

/** In its largest whole unit. */
export function duration(milliseconds: number): string {
  const [unit, size] = Object.entries(units).find(([, each]) => milliseconds >= each) ?? ["ms", 1];
  return `${Math.floor(milliseconds / size)} ${unit}`;
}

/** Milliseconds, from text such as "15 min" or "2h". */
export function readDuration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) *([a-z]+)$/.exec(text.trim()) ?? [];
  const size = Object.entries({ ...units, m: units.min }).find(([name]) => name === unit)?.[1];
  if (!size)
    throw new Error(`Expected a duration such as 30 s, 15 min, 2 h or 7 d, found ${text}.`);
  return Math.round(Number(amount) * size);
}

export function fromNow(time: string): string {
  const ahead = Date.parse(time) - Date.now();
  if (Math.abs(ahead) < 1000) return "now";
  return ahead > 0 ? `in ${duration(ahead)}` : `${duration(-ahead)} ago`;
}

export const fullTime = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
