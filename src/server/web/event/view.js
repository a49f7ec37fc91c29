/** The cards that show an event, on its own page and on its issue's. */

import { apiUrl } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, counted, label, moment } from "../lib/format.js";
import { link } from "../lib/router.js";
import { FACETS } from "../ui/filters.js";
import { icon } from "../ui/icons.js";
import { badge, card, facts, table } from "../ui/widgets.js";
import { foldedStack, frameList, stackTitle } from "./stack.js";

/** @typedef {import("../lib/shapes.js").WholeEvent} WholeEvent */
/** @typedef {import("../lib/shapes.js").Detail} Detail */
/** @typedef {import("../lib/shapes.js").Values} Values */
/** @typedef {import("../lib/dom.js").Child} Child */

const MANAGED_PLATFORMS = new Set(["javascript", "node", "java"]);
const SIZE_KEY = /(memory|memory_size|storage|storage_size|footprint)$/;

/** @type {Record<string, string | undefined>} */
const LEVEL_TONES = { fatal: "bad", error: "bad", warning: "warn" };

/** @param {string} key @param {unknown} value */
function valueText(key, value) {
  if (typeof value === "number" && SIZE_KEY.test(key)) return bytes(value);
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @param {Values} values @param {(key: string) => string} [nameOf] */
function valueList(values, nameOf = label) {
  return facts(Object.entries(values).map(([key, value]) => [nameOf(key), valueText(key, value)]));
}

/** @param {string} title @param {Child} content @param {boolean} [isOpen] */
function section(title, content, isOpen) {
  return h("details", { class: "section", open: isOpen }, h("summary", {}, title), content);
}

/** @param {Detail} detail */
function diagnosisCard({ diagnosis, exception }) {
  const raw = [exception.type, exception.message].filter(Boolean).join(": ");
  return h(
    "section",
    { class: "card diagnosis", "aria-label": "Diagnosis", hidden: !diagnosis && !raw },
    diagnosis && h("p", {}, diagnosis.summary),
    raw !== diagnosis?.summary && h("pre", { class: diagnosis && "muted" }, raw),
  );
}

/** @param {string} base @param {WholeEvent} event */
function missingNotice(base, { missing_symbols }) {
  const own = missing_symbols.filter(({ is_system }) => !is_system);
  if (!own.length) return null;
  return h(
    "div",
    { class: "callout warn" },
    "Symbols are missing. ",
    h("a", { href: link(`${base}/symbols`) }, "Upload them"),
    ", and this event is symbolicated and grouped again.",
    own.map(({ name, uuid }) => h("div", { class: "mono muted" }, `${name} ${uuid}`)),
  );
}

/** @param {Detail} detail */
function stackCards({ stacks: [first, ...others], is_cut_short }) {
  if (!first) return [];
  const registers = first.registers && section("Registers", valueList(first.registers, String));
  const main = h("div", { class: "flush stack" }, frameList(first), registers);
  const rest = h("div", { class: "flush" }, others.map(foldedStack));
  return [
    card(stackTitle(first), main),
    others.length > 0 && card("Other threads", rest, badge(String(others.length))),
    is_cut_short && h("p", { class: "callout" }, "This report is cut short."),
  ];
}

/** @param {Detail} detail */
function breadcrumbsCard({ breadcrumbs = [] }) {
  const rows = breadcrumbs.map(({ timestamp_ms, level, category, message, data = {} }) => [
    timestamp_ms > 0 && h("time", { class: "muted" }, new Date(timestamp_ms).toLocaleTimeString()),
    badge(category || level, LEVEL_TONES[level]),
    [message, Object.keys(data).length > 0 && valueList(data, String)],
  ]);
  if (!rows.length) return null;
  const list = table(["Time", "Category", "Message"], rows.reverse());
  const note = h("small", { class: "muted" }, "Latest first");
  return card("Breadcrumbs", h("div", { class: "flush breadcrumbs", tabindex: 0 }, list), note);
}

/** @param {Detail} detail */
function groupingCard({ grouping, stacks }) {
  const parts = grouping.parts.map((part) => h("li", {}, h("code", {}, part)));
  const isMarked = stacks[0]?.frames.some((frame) => frame.is_grouped);
  const note = isMarked && " The frames that count have a bar at their left.";
  const content = [h("p", {}, grouping.explanation, note), h("ul", { class: "key" }, parts)];
  return card("Why these events are grouped", content);
}

/** @param {string} base the project's path @param {WholeEvent} event */
export function eventBody(base, event) {
  const { detail } = event;
  if (!detail) return [h("p", { class: "callout bad" }, event.failure)];
  return [
    diagnosisCard(detail),
    missingNotice(base, event),
    ...stackCards(detail),
    breadcrumbsCard(detail),
    groupingCard(detail),
  ];
}

/** @param {string} base @param {WholeEvent} event */
function summaryCard(base, event) {
  const search = (/** @type {string} */ text, /** @type {Record<string, string>} */ query) =>
    text && h("a", { href: link(`${base}/issues`, { status: "all", ...query }) }, text);
  /** @type {[string, Child][]} */
  const filterable = FACETS.map(([name, title]) => [
    title,
    search(event[name], { [name]: event[name] }),
  ]);
  /** @type {[string, Child][]} */
  const tags = event.tags.map(({ key, value }) => [key, search(value, { tag: `${key}:${value}` })]);
  return card("This event", [
    facts([
      ["Occurred", event.occurred && moment(new Date(event.occurred))],
      ["Received", moment(new Date(event.received))],
      ["Repeated", event.count > 1 && counted(event.count, "time")],
      ["User", search(event.user, { q: event.user })],
      ...filterable,
      ...tags,
    ]),
  ]);
}

/** @param {Detail} detail */
function stateCard({ contexts = {}, user = {}, extra = {}, header = {} }) {
  const { device = {}, os = {}, ...others } = contexts;
  const groups = Object.entries({ device, OS: os, ...others, user, extra, report_header: header });
  const sections = groups
    .filter(([, values]) => Object.keys(values).length)
    .map(([name, values], i) => section(label(name), valueList(values), i === 0));
  return sections.length > 0 && card("Device and app", h("div", { class: "flush" }, sections));
}

/** @param {string} base @param {WholeEvent} event */
function attachmentsCard(base, { id, attachments }) {
  const rows = attachments.map(({ position, name, size }) => [
    h("a", { href: apiUrl(`${base}/events/${id}/attachments/${position}`), download: "" }, name),
    bytes(size),
  ]);
  return rows.length > 0 && card("Attachments", table(["Name", ">Size"], rows));
}

/** @param {string} base @param {WholeEvent} event */
export function eventSurroundings(base, event) {
  const state = event.detail && stateCard(event.detail);
  return [summaryCard(base, event), state, attachmentsCard(base, event)];
}

/** @param {string} base @param {WholeEvent} event */
export function downloads(base, { id, detail }) {
  const download = (/** @type {string} */ form, /** @type {string} */ text) => {
    const href = apiUrl(`${base}/events/${id}/${form}`);
    return h("a", { class: "button", href, download: "" }, icon("download"), text);
  };
  const isNative = detail && !MANAGED_PLATFORMS.has(detail.platform ?? "");
  return [isNative && download("apple", "Apple report"), download("original", "Original")];
}
