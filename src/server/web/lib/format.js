/** Numbers and times, as people read them. */

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact" });
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });

/** @type {Intl.DateTimeFormatOptions} */
const DATE_AND_TIME = { dateStyle: "medium", timeStyle: "medium" };

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const SECONDS_IN = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

/** @param {number} value */
export function number(value) {
  return whole.format(value);
}

/**
 * "12K" for 12,345.
 * @param {number} value
 */
export function compact(value) {
  return value < 10000 ? number(value) : short.format(value);
}

/**
 * "1 event", "2 events".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Rounds down, so that 100% means all.
 * @param {number} part
 * @param {number} total
 */
export function percent(part, total, decimals = 0) {
  const scale = 10 ** decimals;
  return total ? `${Math.floor((part * 100 * scale) / total) / scale}%` : "–";
}

/** @param {number} count */
export function bytes(count) {
  const power = Math.min(Math.floor(Math.log10(Math.max(count, 1)) / 3), 4);
  return `${Number((count / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {Date} date */
export function ago(date) {
  const seconds = (Date.now() - date.getTime()) / 1000;
  const unit = SECONDS_IN.find(([, length]) => Math.abs(seconds) >= length);
  return unit ? relative.format(-Math.trunc(seconds / unit[1]), unit[0]) : "just now";
}

/**
 * "free_memory" becomes "Free memory".
 * @param {string} name
 */
export function label(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/**
 * The time of day, with the date unless it is today's.
 * @param {Date} date
 */
export function moment(date) {
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "medium" } : DATE_AND_TIME);
}
