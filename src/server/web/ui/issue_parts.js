/** How an issue is shown and changed, wherever it appears. */

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { compact, counted, label } from "../lib/format.js";
import { link, refresh } from "../lib/router.js";
import { sparkline } from "./charts.js";
import { filters } from "./filters.js";
import { icon } from "./icons.js";
import { badge, button, time, toast } from "./widgets.js";

/** @typedef {import("../lib/shapes.js").Issue} Issue */
/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("./icons.js").IconName} IconName */

/** @type {Record<string, string | undefined>} */
const KIND_TONES = { crash: "bad", hang: "warn", guard: "info" };

/** @type {{status: string, verb: string, done: string, image: IconName}[]} */
const CHANGES = [
  { status: "resolved", verb: "Resolve", done: "Resolved", image: "check" },
  { status: "ignored", verb: "Ignore", done: "Ignored", image: "ignore" },
  { status: "unresolved", verb: "Reopen", done: "Reopened", image: "issues" },
];

/** @param {string} kind */
export function kindBadge(kind) {
  return badge(label(kind), KIND_TONES[kind]);
}

/** @param {Issue} issue */
export function statusBadge({ status, is_regression, regressed_in }) {
  if (status !== "unresolved") return badge(label(status), status === "resolved" ? "good" : "");
  const text = regressed_in ? `Regressed in ${regressed_in}` : "Regressed";
  return is_regression && badge(text, "warn");
}

/**
 * A button for each status that one of the issues does not have.
 * @param {string} base the project's path @param {Issue[]} issues
 */
export function statusButtons(base, issues) {
  const offered = CHANGES.filter(({ status }) => issues.some((issue) => issue.status !== status));
  return offered.map(({ status, verb, done, image }) => {
    const change = async () => {
      for (const { id } of issues) await send("PATCH", `${base}/issues/${id}`, { status });
      toast(`${done} ${counted(issues.length, "issue")}.`);
      refresh();
    };
    return button([icon(image), verb], change, status === "resolved" ? "primary" : "");
  });
}

/**
 * A title for showing beside its culprit, with which it often ends.
 * @param {{title: string, culprit: string}} subject
 */
export function shortTitle({ title, culprit }) {
  const ending = ` in ${culprit}`;
  return title.endsWith(ending) ? title.slice(0, -ending.length) : title;
}

/**
 * The two lines that name an issue or an event in a list.
 * @param {string} href @param {{title: string, culprit: string}} subject @param {Child[]} notes
 */
export function entryText(href, subject, ...notes) {
  const { title, culprit } = subject;
  const names = [culprit && h("strong", {}, culprit), h("span", {}, shortTitle(subject))];
  return h(
    "div",
    { class: "entry-text" },
    h("a", { href, id: href, title }, names),
    h("div", { class: "notes" }, ...notes),
  );
}

/** @param {string} base @param {Issue} issue @param {Child} [checkbox] */
export function issueEntry(base, issue, checkbox) {
  const amount = (/** @type {number} */ count, /** @type {string} */ noun) => {
    const unit = h("small", {}, count === 1 ? noun : `${noun}s`);
    return h("div", { class: `amount ${noun}`, title: counted(count, noun) }, compact(count), unit);
  };
  return h(
    "li",
    { class: "entry" },
    checkbox,
    entryText(
      link(`${base}/issues/${issue.id}`, filters()),
      issue,
      kindBadge(issue.kind),
      statusBadge(issue),
      h("span", {}, `#${issue.id}`),
      h("span", {}, "Last ", time(issue.last_seen)),
      h("span", { class: "wide" }, "First ", time(issue.first_seen)),
    ),
    sparkline(issue.trend),
    amount(issue.count, "event"),
    amount(issue.users, "user"),
  );
}

/** @param {HTMLElement[]} entries */
export function entryList(entries) {
  return h("ol", { class: "entries flush" }, entries);
}

/** @param {[string, string | false][]} steps texts and addresses, false where there is none */
export function pager(steps) {
  const links = steps.map(([text, href]) => href && h("a", { class: "button", href }, text));
  return links.some(Boolean) && h("nav", { class: "row pager", "aria-label": "More" }, links);
}
