/** The parts that pages are made of. */

import { h } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { icon } from "./icons.js";

/** @typedef {import("../lib/dom.js").Child} Child */

const TOAST_MILLISECONDS = 6000;

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * A short notice.
 * @param {string} message
 * @param {"good" | "bad"} [tone]
 */
export function toast(message, tone = "good") {
  const notice = toasts.appendChild(h("p", { class: `toast ${tone}` }, message));
  setTimeout(() => notice.remove(), TOAST_MILLISECONDS * (tone === "bad" ? 2 : 1));
}

/** @param {unknown} error */
export function reasonOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * A listener that tells the user when `work` fails.
 * @param {(event: any) => unknown} work
 */
export function action(work) {
  return async (/** @type {Event} */ event) => {
    try {
      await work(event);
    } catch (error) {
      toast(reasonOf(error), "bad");
    }
  };
}

/**
 * @param {Child} content @param {() => unknown} work
 * @param {string} [style] "primary", "danger" or "quiet"
 */
export function button(content, work, style = "") {
  return h("button", { type: "button", class: `button ${style}`, onclick: action(work) }, content);
}

/** @param {string} title @param {Child} [subtitle] @param {Child[]} actions */
export function pageHeader(title, subtitle, ...actions) {
  return h(
    "header",
    { class: "page-header" },
    h("div", {}, h("h1", {}, title), subtitle && h("p", { class: "muted" }, subtitle)),
    h("div", { class: "row" }, ...actions),
  );
}

/** @param {Child} title @param {Child} content @param {Child[]} actions */
export function card(title, content, ...actions) {
  return h(
    "section",
    { class: "card" },
    title && h("header", {}, h("h2", {}, title), h("div", { class: "row" }, ...actions)),
    h("div", { class: "card-body" }, content),
  );
}

/**
 * A heading that starts with ">" is of a column of numbers.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const align = (/** @type {number} */ column) => headings[column].startsWith(">") && "number";
  const head = headings.map((text, i) => h("th", { class: align(i) }, text.replace(/^>/, "")));
  const body = rows.map((cells) =>
    h("tr", {}, cells.map((cell, i) => h("td", { class: align(i) }, cell))),
  );
  return h(
    "div",
    { class: "table" },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/**
 * Names and values; those without a value are left out.
 * @param {[string, Child][]} pairs
 */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value || value === 0);
  return h(
    "dl",
    { class: "facts" },
    known.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** @param {string} text @param {string} [tone] "good", "bad", "warn" or "info" */
export function badge(text, tone = "") {
  return h("span", { class: `badge ${tone}` }, text);
}

/** @param {string} title @param {Child[]} explanation */
export function empty(title, ...explanation) {
  return h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, ...explanation));
}

/**
 * How long ago, with the date on hover.
 * @param {string | number | null | undefined} moment
 */
export function time(moment) {
  const date = new Date(moment ?? NaN);
  if (Number.isNaN(date.getTime())) return "";
  return h("time", { datetime: date.toISOString(), title: date.toLocaleString() }, ago(date));
}

/**
 * Text to be pasted elsewhere.
 * @param {string} text
 */
export function copyable(text) {
  const code = h("pre", {}, text);
  const copy = button([icon("copy"), "Copy"], async () => {
    getSelection()?.selectAllChildren(code);
    // Unlike navigator.clipboard, this works on a server that is reached without TLS.
    if (document.execCommand("copy")) toast("Copied.");
  });
  return h("div", { class: "copyable" }, code, copy);
}

/** @param {string} label @param {import("../lib/dom.js").Properties} input */
export function field(label, input) {
  return h("label", { class: "field" }, h("span", {}, label), h("input", input));
}

/**
 * A form that shows why `submit` failed.
 * @param {string} verb on its button @param {Child} fields
 * @param {(values: Record<string, string>) => unknown} submit
 */
export function form(verb, fields, submit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const confirm = h("button", { class: "button primary" }, verb);
  const element = h("form", { class: "form" }, fields, problem, confirm);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    problem.textContent = "";
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries([...new FormData(element)].map(([k, v]) => [k, String(v)])));
    } catch (error) {
      problem.textContent = reasonOf(error);
    }
    confirm.disabled = false;
  });
  return element;
}

/**
 * A button that asks for files.
 * @param {string} text
 * @param {(files: File[]) => unknown} receive
 */
export function filePicker(text, receive) {
  const input = h("input", { type: "file", multiple: true, hidden: true });
  input.onchange = action(() => {
    const files = [...(input.files ?? [])];
    input.value = "";
    return receive(files);
  });
  return h("span", {}, input, button([icon("upload"), text], () => input.click()));
}

/**
 * A link to the JSON that a view is drawn from.
 * @param {string} url
 */
export function jsonLink(url) {
  return h("a", { class: "button quiet", href: url, title: "This view as JSON" }, "JSON");
}
