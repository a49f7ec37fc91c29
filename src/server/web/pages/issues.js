/** The ranked list of issues. */

import { apiUrl, get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { compact, counted, label } from "../lib/format.js";
import { link, refresh } from "../lib/router.js";
import { reportIntake } from "../ui/drop.js";
import { choice, filterBar, isFiltered, linkWith } from "../ui/filters.js";
import { icon } from "../ui/icons.js";
import { entryList, issueEntry, pager, statusButtons } from "../ui/issue_parts.js";
import { button, empty, jsonLink, pageHeader, toast } from "../ui/widgets.js";

/** @typedef {import("../lib/shapes.js").Issue} Issue */

const PAGE_SIZE = 50;
const STATUSES = ["unresolved", "regressed", "resolved", "ignored", "all"];

/** @type {[string, string][]} */
const ORDERS = [
  ["", "Most events"],
  ["last_seen", "Last seen"],
  ["first_seen", "Newest"],
];

/** @param {string} current @param {Record<string, number | undefined>} counts */
function statusTabs(current, counts) {
  const tabs = STATUSES.map((status) => {
    const count = counts[status];
    const properties = { id: `show-${status}`, href: linkWith({ status }) };
    return h(
      "a",
      { ...properties, "aria-current": status === current && "true" },
      label(status),
      count !== undefined && h("small", {}, compact(count)),
    );
  });
  return h("nav", { class: "tabs", "aria-label": "Status" }, tabs);
}

/**
 * The oldest issue takes in the others, since its address is the likeliest to have been shared.
 * @param {string} base @param {Issue[]} issues
 */
async function merge(base, issues) {
  const [oldest, ...others] = issues.map(({ id }) => id).sort((a, b) => a - b);
  await send("POST", `${base}/issues/${oldest}/merge`, { issues: others });
  toast(`Merged ${counted(issues.length, "issue")} into #${oldest}.`);
  refresh();
}

/** @param {string} base @param {Issue[]} issues */
function selectableList(base, issues) {
  const checkbox = (/** @type {string} */ name) =>
    h("input", { type: "checkbox", "aria-label": `Select ${name}` });
  const all = checkbox("all");
  const boxes = issues.map((issue) => checkbox(`#${issue.id}`));
  const actions = h("div", { class: "row" });
  const offerActions = () => {
    const chosen = issues.filter((_, i) => boxes[i].checked);
    all.checked = chosen.length === issues.length;
    all.indeterminate = chosen.length > 0 && !all.checked;
    fill(
      actions,
      h("span", { class: "muted" }, chosen.length ? `${chosen.length} selected` : "Select all"),
      statusButtons(base, chosen),
      chosen.length > 1 && button([icon("merge"), "Merge"], () => merge(base, chosen)),
    );
  };
  for (const box of boxes) box.onchange = offerActions;
  all.onchange = () => {
    for (const box of boxes) box.checked = all.checked;
    offerActions();
  };
  offerActions();
  return [
    h("header", { class: "selection" }, all, actions, choice("sort", "Order", ORDERS)),
    entryList(issues.map((issue, i) => issueEntry(base, issue, boxes[i]))),
  ];
}

/** @param {string} base @param {string} status */
function noIssues(base, status) {
  if (isFiltered()) return empty("No issues match", "Try a longer period or fewer filters.");
  return empty(
    status === "all" ? "No issues" : `No ${status} issues`,
    "Drop a crash report on this page, or ",
    h("a", { href: link(`${base}/start`) }, "send crashes from your app"),
    ".",
  );
}

/** @param {import("../routes.js").Visit} visit */
export async function issuesPage(visit) {
  const base = `/projects/${visit.project.id}`;
  const { query } = visit;
  const [list, bar] = await Promise.all([get(`${base}/issues`, query), filterBar(base)]);
  const status = query.get("status") || "unresolved";
  const offset = Number(query.get("offset"));
  if (offset > 0 && !list.issues.length && !visit.signal.aborted) location.replace(linkWith({}));
  const content = list.issues.length ? selectableList(base, list.issues) : noIssues(base, status);
  return [
    pageHeader("Issues", null, jsonLink(apiUrl(`${base}/issues`, query)), reportIntake(visit)),
    bar,
    statusTabs(status, list.statuses),
    h("section", { class: "card" }, content),
    pager([
      ["Previous", offset > 0 && linkWith({ offset: Math.max(0, offset - PAGE_SIZE) || null })],
      ["Next", list.next !== null && linkWith({ offset: list.next })],
    ]),
  ];
}
