/** A stack: the app's own frames stand out, and runs of the system's or of a recursion fold. */

import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { badge } from "../ui/widgets.js";

/** @typedef {import("../lib/shapes.js").Frame} Frame */
/** @typedef {import("../lib/shapes.js").Stack} Stack */

const NAMED_IMAGES = 3;

/** @param {Frame} frame */
function source({ pre_context = [], context_line = "", post_context = [], line }) {
  const lines = [...pre_context, context_line, ...post_context].map((text, i) => {
    const distance = i - pre_context.length;
    const lineNumber = h("span", {}, line ? line + distance : "");
    return h("div", { class: distance === 0 && "current" }, lineNumber, text);
  });
  return h("pre", { class: "source", tabindex: 0 }, lines);
}

/** @param {Frame} frame */
function frameName({ function: name, image, offset, address }) {
  return name ?? (image && offset ? `${image} + ${offset}` : address ?? "Unknown");
}

/** @param {Frame} frame */
function frameRow(frame) {
  const { file, column } = frame;
  const line = column ? `${frame.line}:${column}` : frame.line;
  const place = file && `${file}${line ? `:${frame.is_line_nearby ? "~" : ""}${line}` : ""}`;
  const cells = [
    h("span", { class: "index" }, frame.index),
    h(
      "span",
      { class: "name", title: frame.address },
      h("code", {}, frameName(frame)),
      frame.is_inlined && badge("inlined", "info"),
      frame.trust === "scan" && badge("scanned", "warn"),
      frame.lacks_symbols && frame.in_app && badge("no symbols", "warn"),
    ),
    h("span", { class: "place", title: frame.path }, place),
    h("span", { class: "image", title: frame.image }, frame.image),
  ];
  const style = `frame${frame.in_app ? " own" : ""}${frame.is_grouped ? " grouped" : ""}`;
  if (frame.context_line === undefined) return h("div", { class: style }, cells);
  const summary = h("summary", { class: style }, cells);
  return h("details", { open: frame.is_culprit }, summary, source(frame));
}

/** @typedef {{noun: string | null, frames: Frame[]}} Run Neighbours that fold for one reason. */

/** @param {Run} run */
function fold({ noun, frames }) {
  const images = [...new Set(frames.flatMap(({ image }) => image ?? []))];
  const named = images.slice(0, NAMED_IMAGES).join(", ") + (images[NAMED_IMAGES] ? "…" : "");
  const summary = h("summary", {}, counted(frames.length, `${noun} frame`), h("span", {}, named));
  return h("details", { class: "fold" }, summary, frames.map(frameRow));
}

/**
 * Why each frame may fold, if it may. The innermost says how it ended, so it never does.
 * @param {Frame[]} frames
 */
function foldReasons(frames) {
  const hasOwn = frames.some((frame) => frame.in_app);
  const places = frames.map((frame) => `${frameName(frame)} ${frame.address ?? frame.line}`);
  let isInRecursion = false;
  return frames.map((frame, i) => {
    const isRepeated = places.indexOf(places[i]) < i;
    isInRecursion = isRepeated && (isInRecursion || Boolean(frame.in_app) || !hasOwn);
    if (i === 0 || frame.is_grouped) return null;
    if (isInRecursion) return "repeated";
    return hasOwn && !frame.in_app ? "system" : null;
  });
}

/** @param {Frame[]} frames */
function runs(frames) {
  /** @type {Run[]} */
  const found = [];
  foldReasons(frames).forEach((noun, i) => {
    const last = found[found.length - 1];
    if (noun && noun === last.noun && !frames[i].omitted_before) last.frames.push(frames[i]);
    else found.push({ noun, frames: [frames[i]] });
  });
  return found;
}

/** @param {Stack} stack */
export function frameList({ frames }) {
  const gap = (/** @type {string} */ text) => h("p", { class: "gap" }, text);
  const rows = runs(frames).map((run) => {
    const [first, second] = run.frames;
    return [
      first.omitted_before ? gap(`${counted(first.omitted_before, "frame")} left out`) : null,
      second ? fold(run) : frameRow(first),
    ];
  });
  return h("div", { class: "frames flush" }, frames.length ? rows : gap("No frames"));
}

/** @param {Stack} stack */
export function stackTitle({ title, name, is_crashed }) {
  const parts = [title, name && h("span", { class: "muted" }, name)];
  return h("span", { class: "row" }, parts, is_crashed && badge("Crashed", "bad"));
}

/**
 * A stack whose frames are drawn once it is opened, since a report can have hundreds of threads.
 * @param {Stack} stack
 */
export function foldedStack(stack) {
  const telling = stack.frames.find((frame) => frame.in_app) ?? stack.frames[0];
  const summary = h("summary", {}, stackTitle(stack), telling && h("code", {}, frameName(telling)));
  const details = h("details", { class: "thread" }, summary);
  details.addEventListener("toggle", () => details.append(frameList(stack)), { once: true });
  return details;
}
