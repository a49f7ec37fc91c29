/** The filters of a page. They live in its address, under the names that the JSON routes take. */

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { currentPlace, link, navigate } from "../lib/router.js";
import { icon } from "./icons.js";

/** @typedef {import("../lib/shapes.js").Facets} Facets */
/** @typedef {import("../lib/shapes.js").FacetName} FacetName */

/** @type {[FacetName, string][]} */
export const FACETS = [
  ["release", "Release"],
  ["environment", "Environment"],
  ["os", "OS"],
  ["device", "Device"],
  ["kind", "Kind"],
];

/** @type {[string, string][]} */
const PERIODS = [
  ["", "All time"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
  ["90d", "Last 90 days"],
];

const FILTERS = ["q", "period", "tag", ...FACETS.map(([name]) => name)];
const POSITIONS = ["offset", "after", "event"];

/**
 * The current filters, for another page or a route.
 * @param {Record<string, string | number | null>} [more] a tag is added, anything else replaces
 */
export function filters(more = {}) {
  const kept = [...currentPlace().query].filter(([name]) => FILTERS.includes(name));
  return amended(new URLSearchParams(kept), more);
}

/** @param {URLSearchParams} query @param {Record<string, string | number | null>} changes */
function amended(query, changes) {
  for (const [name, value] of Object.entries(changes)) {
    const text = String(value ?? "");
    if (name !== "tag") query.set(name, text);
    else if (!query.getAll(name).includes(text)) query.append(name, text);
  }
  return query;
}

/**
 * The current page with other parameters, from its start.
 * @param {Record<string, string | number | null>} changes
 * @param {(name: string, value: string) => boolean} [isDropped]
 * @returns {[string, URLSearchParams]}
 */
function changed(changes, isDropped = () => false) {
  const { path, query } = currentPlace();
  const kept = [...query].filter((pair) => !POSITIONS.includes(pair[0]) && !isDropped(...pair));
  return [path, amended(new URLSearchParams(kept), changes)];
}

/** @param {Record<string, string | number | null>} changes */
export function linkWith(changes) {
  return link(...changed(changes));
}

export function isFiltered() {
  return [...filters().values()].some(Boolean);
}

/**
 * A menu that sets one parameter.
 * @param {string} name @param {string} label
 * @param {[string, string][]} choices values and their texts, the default first
 */
export function choice(name, label, choices) {
  const current = (name !== "tag" && currentPlace().query.get(name)) || "";
  const isOffered = choices.some(([value]) => value === current);
  const options = [...choices, ...(isOffered ? [] : [[current, current]])].map(([value, text]) =>
    h("option", { value, selected: value === current }, text),
  );
  const properties = { id: `choose-${name}`, "aria-label": label, class: current && "chosen" };
  const menu = h("select", properties, options);
  menu.onchange = () => navigate(...changed({ [name]: menu.value }));
  return menu;
}

/** @param {string} name @param {string} label @param {string[]} values */
function facetChoice(name, label, values) {
  if (!values.length && !currentPlace().query.get(name)) return null;
  /** @type {[string, string][]} */
  const choices = values.filter(Boolean).map((value) => [value, value]);
  return choice(name, label, [["", label], ...choices]);
}

function searchBox() {
  const input = h("input", {
    id: "search",
    type: "search",
    value: currentPlace().query.get("q"),
    placeholder: "Search titles, frames, user ids",
    "aria-label": "Search",
  });
  const search = () => navigate(...changed({ q: input.value.trim() }));
  input.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) search();
  };
  input.oninput = () => {
    if (!input.value && filters().get("q")) search();
  };
  return h("div", { class: "search", role: "search" }, icon("search"), input);
}

/**
 * A filter that a click removes.
 * @param {string} name @param {string} value @param {string} [text]
 */
export function chip(name, value, text = value) {
  const href = link(...changed({}, (each, its) => each === name && its === value));
  return h("a", { class: "chip", href, "aria-label": `Remove the filter ${text}` }, text, " ×");
}

/** For a page without the bar. */
export function filterChips() {
  const given = [...filters()].filter(([, value]) => value);
  const chips = given.map(([name, value]) => chip(name, value, `${name}: ${value}`));
  return chips.length > 0 && h("div", { class: "row" }, chips);
}

/** @param {string} base the project's path */
export async function filterBar(base) {
  /** @type {Facets} */
  const facets = await get(`${base}/facets`, { period: filters().get("period") });
  const tags = facets.tags.flatMap(({ key, values }) => values.map((v) => `${key}:${v.value}`));
  const cleared = link(...changed({}, (name) => FILTERS.includes(name)));
  return h(
    "div",
    { class: "filters" },
    searchBox(),
    choice("period", "Period", PERIODS),
    FACETS.map(([name, label]) => facetChoice(name, label, facets[name].map((v) => v.value))),
    facetChoice("tag", "Tag", tags),
    filters().getAll("tag").map((tag) => chip("tag", tag)),
    isFiltered() && h("a", { class: "button quiet", href: cleared }, "Clear"),
  );
}
