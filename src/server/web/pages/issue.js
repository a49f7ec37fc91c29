/** One issue: its numbers, whom it strikes, and one of its events in full. */

import { downloads, eventBody, eventSurroundings } from "../event/view.js";
import { apiUrl, get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { compact, number, percent } from "../lib/format.js";
import { link, redirect, refresh } from "../lib/router.js";
import { figure, meter, sparkline } from "../ui/charts.js";
import { FACETS, filterChips, filters, linkWith } from "../ui/filters.js";
import { kindBadge, shortTitle, statusBadge, statusButtons } from "../ui/issue_parts.js";
import { button, card, empty, jsonLink, pageHeader, table, time, toast } from "../ui/widgets.js";

/** @typedef {import("../lib/shapes.js").WholeIssue} WholeIssue */
/** @typedef {import("../lib/shapes.js").WholeEvent} WholeEvent */
/** @typedef {import("../lib/shapes.js").FacetValue} FacetValue */

const SHOWN_VALUES = 3;

/** @param {WholeIssue} issue */
function figures(issue) {
  return h(
    "div",
    { class: "figures compact" },
    figure("Events", compact(issue.count)),
    figure("Users", compact(issue.users)),
    figure("First seen", time(issue.first_seen) || "–"),
    figure("Last seen", time(issue.last_seen) || "–"),
    figure("Trend", sparkline(issue.trend)),
  );
}

/**
 * @param {string} title @param {FacetValue[]} values @param {number} total
 * @param {(value: string) => Record<string, string>} filterFor
 */
function breakdown(title, values, total, filterFor) {
  const rows = values.map(({ value, count }) =>
    h(
      "a",
      { class: "share", href: linkWith(filterFor(value)), title: `${value}: ${number(count)}` },
      h("span", {}, value),
      meter(count / total),
      h("small", {}, percent(count, total)),
    ),
  );
  const rest = rows.splice(SHOWN_VALUES);
  const more = rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), rest);
  return rows.length > 0 && h("div", { class: "breakdown" }, h("h3", {}, title), rows, more);
}

/** @param {WholeIssue} issue */
function breakdownsCard({ breakdowns, count }) {
  const shown = FACETS.filter(([name]) => name !== "kind" || breakdowns.kind.length > 1);
  const parts = [
    ...shown.map(([name, title]) =>
      breakdown(title, breakdowns[name], count, (value) => ({ [name]: value })),
    ),
    ...breakdowns.tags.map(({ key, values }) =>
      breakdown(key, values, count, (value) => ({ tag: `${key}:${value}` })),
    ),
  ];
  return parts.some(Boolean) && card("Breakdown", parts);
}

/** @param {string} path the issue's @param {WholeIssue} issue */
function mergedCard(path, { groups }) {
  const split = async (/** @type {string} */ group) => {
    await send("POST", `${path}/unmerge`, { groups: [group] });
    toast("It is an issue of its own again.");
    refresh();
  };
  const rows = groups.map(({ group, title, culprit, count, is_merged }) => [
    [h("strong", {}, culprit), h("div", { class: "muted" }, title)],
    compact(count),
    is_merged && button("Unmerge", () => split(group)),
  ]);
  return groups.length > 1 && card("Merged issues", table(["Issue", ">Events", ">"], rows));
}

/** @param {string} base @param {WholeIssue} issue @param {WholeEvent} event */
function eventPicker(base, issue, event) {
  const isLatest = event.id === issue.latest_event;
  const step = (/** @type {string} */ text, /** @type {string} */ target) =>
    h("a", { class: "button", id: `go-${text}`, href: target }, text);
  const href = link(`${base}/events/${event.id}`);
  const own = h("a", { class: "mono", href }, event.id.slice(0, 8));
  return h(
    "div",
    { class: "row event-picker" },
    h("h2", {}, isLatest ? "Latest event " : "Event ", own),
    event.older && step("Older", linkWith({ event: event.older })),
    !isLatest && step("Latest", linkWith({})),
    step("All events", link(`${base}/events`, filters({ issue: issue.id }))),
    downloads(base, event),
  );
}

/** @param {WholeIssue} issue */
function noEvent(issue) {
  return issue.count
    ? empty("Its events are no longer kept", "They passed the retention limit. Their counts stay.")
    : empty("No events match");
}

/** @param {import("../routes.js").Visit} visit */
export async function issuePage({ project, params, query, signal }) {
  const base = `/projects/${project.id}`;
  const path = `${base}/issues/${params.issue}`;
  /** @type {WholeIssue} */
  const issue = await get(path, filters());
  if (issue.successor) {
    if (!signal.aborted) redirect(`${base}/issues/${issue.successor}`, query);
    return null;
  }
  const eventId = query.get("event") ?? issue.latest_event;
  /** @type {WholeEvent | null} */
  const event = eventId && (await get(`${base}/events/${encodeURIComponent(eventId)}`, filters()));
  const subtitle = [kindBadge(issue.kind), statusBadge(issue), `#${issue.id}`];
  const body = event
    ? [eventPicker(base, issue, event), ...eventBody(base, event)]
    : card(null, noEvent(issue));
  return [
    pageHeader(
      issue.culprit || issue.title,
      h("span", { class: "notes" }, subtitle, issue.culprit && h("span", {}, shortTitle(issue))),
      jsonLink(apiUrl(path, filters())),
      statusButtons(base, [issue]),
    ),
    filterChips(),
    figures(issue),
    h(
      "div",
      { class: "split" },
      h("div", { class: "column" }, body, mergedCard(path, issue)),
      h("div", { class: "column" }, breakdownsCard(issue), event && eventSurroundings(base, event)),
    ),
  ];
}
