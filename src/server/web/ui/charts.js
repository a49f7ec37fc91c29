/** Charts. Their lengths are percentages, so they fit any width without being drawn again. */

import { h, svg } from "../lib/dom.js";
import { compact, counted } from "../lib/format.js";

/** @typedef {import("../lib/shapes.js").Timeline} Timeline */

const DAY_SECONDS = 86400;
const BAR_SHARE = 0.76;
const LEAST_VISIBLE_SHARE = 0.03;

/** @param {number} share */
function length(share) {
  return `${share * 100}%`;
}

/**
 * Days are those of UTC, in which the server counts; hours are the reader's own.
 * @param {Timeline} timeline @param {number} step
 */
function stepName({ since, step_seconds, counts }, step) {
  const start = new Date(Date.parse(since) + step * step_seconds * 1000);
  if (step_seconds < DAY_SECONDS)
    return start.toLocaleString("en", { weekday: "short", hour: "numeric" });
  const year = step_seconds * counts.length > 300 * DAY_SECONDS ? "numeric" : undefined;
  return start.toLocaleDateString("en", { year, month: "short", day: "numeric", timeZone: "UTC" });
}

/**
 * A round top for an axis, whose half is a whole number.
 * @param {number} highest
 */
function axisTop(highest) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(highest, 1)));
  return Math.max(2, Math.ceil(highest / unit / 2) * 2 * unit);
}

/** @param {Timeline} timeline @param {number} top */
function bars(timeline, top) {
  const { counts } = timeline;
  const days = timeline.step_seconds / DAY_SECONDS;
  const span = days > 1 ? `${days} days from ` : "";
  const drawn = counts.map((count, step) => {
    const height = count && Math.max(count / top, LEAST_VISIBLE_SHARE);
    const x = length((step + (1 - BAR_SHARE) / 2) / counts.length);
    const width = length(BAR_SHARE / counts.length);
    return svg(
      "g",
      {},
      svg("title", {}, `${span}${stepName(timeline, step)}: ${counted(count, "event")}`),
      svg("rect", { class: "slot", x, width, height: "100%" }),
      svg("rect", { x, width, y: length(1 - height), height: length(height), rx: 1.5 }),
    );
  });
  const total = counts.reduce((sum, count) => sum + count, 0);
  const summary = `${counted(total, "event")} since ${stepName(timeline, 0)}`;
  return svg("svg", { class: "bars", role: "img", "aria-label": summary }, drawn);
}

/** @param {Timeline} timeline */
export function sparkline(timeline) {
  return h("div", { class: "sparkline" }, bars(timeline, Math.max(1, ...timeline.counts)));
}

/** @param {Timeline} timeline */
export function barChart(timeline) {
  const top = axisTop(Math.max(0, ...timeline.counts));
  const last = timeline.counts.length - 1;
  const axis = (/** @type {string} */ name, /** @type {string[]} */ marks) =>
    h("div", { class: name, "aria-hidden": "true" }, marks.map((mark) => h("span", {}, mark)));
  return h(
    "div",
    { class: "chart" },
    axis("y-axis", [top, top / 2, 0].map(compact)),
    bars(timeline, top),
    axis("x-axis", [0, Math.round(last / 2), last].map((step) => stepName(timeline, step))),
  );
}

/** @param {number} share from 0 to 1 @param {string} [tone] */
export function meter(share, tone = "") {
  const filled = svg("rect", { width: length(share), height: "100%", rx: 3 });
  return svg("svg", { class: `meter ${tone}`, "aria-hidden": "true" }, filled);
}

/** @param {string} name @param {import("../lib/dom.js").Child} value @param {string} [note] */
export function figure(name, value, note) {
  const parts = [h("span", {}, name), h("strong", {}, value), note && h("small", {}, note)];
  return h("div", { class: "figure" }, parts);
}
