/** How a project is doing: events over time, and the health of each release. */

import { apiUrl, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { compact, counted, number, percent } from "../lib/format.js";
import { link, redirect } from "../lib/router.js";
import { barChart, figure, meter } from "../ui/charts.js";
import { reportIntake } from "../ui/drop.js";
import { filterBar, filters } from "../ui/filters.js";
import { entryList, issueEntry } from "../ui/issue_parts.js";
import { button, card, empty, jsonLink, pageHeader, table } from "../ui/widgets.js";

/** @typedef {import("../lib/shapes.js").Release} Release */
/** @typedef {import("../lib/shapes.js").Issue} Issue */

const TOP_ISSUES = 5;
const FEW_RELEASES = 8;
const NOT_OF_SESSIONS = ["q", "os", "device", "kind", "tag"];
const AXIS_STARTS = [0.99, 0.95, 0.9, 0.75, 0.5];

/** @param {number} crashed @param {number} all */
function crashFree(crashed, all) {
  return percent(all - crashed, all, 2);
}

/** @param {string} noun @param {number} crashed @param {number} all */
function healthFigure(noun, crashed, all) {
  const note = all ? `${number(crashed)} of ${counted(all, noun)} crashed` : "None reported";
  return figure(`Crash-free ${noun}s`, crashFree(crashed, all), note);
}

/**
 * Healthy releases differ by fractions of a percent, which bars from zero would hide.
 * @param {Release[]} releases
 */
function axisStart(releases) {
  const crashedShares = releases.flatMap((each) => [
    each.crashed_sessions / (each.sessions || 1),
    each.crashed_users / (each.users || 1),
  ]);
  return AXIS_STARTS.find((start) => start < 1 - Math.max(...crashedShares)) ?? 0;
}

/** @param {number} crashed @param {number} all @param {number} start */
function healthBar(crashed, all, start) {
  const share = 1 - crashed / all;
  const tone = share >= 0.99 ? "good" : share >= 0.95 ? "warn" : "bad";
  const bar = all > 0 && meter((share - start) / (1 - start), tone);
  return h("div", { class: "health" }, h("span", {}, crashFree(crashed, all)), bar);
}

/** @param {string} base @param {Release[]} releases */
function releasesCard(base, releases) {
  const start = axisStart(releases);
  const rows = releases.map(({ release, ...each }) => [
    release ? h("a", { href: link(`${base}/issues`, filters({ release })) }, release) : "Unknown",
    healthBar(each.crashed_sessions, each.sessions, start),
    healthBar(each.crashed_users, each.users, start),
    compact(each.sessions),
    compact(each.events),
  ]);
  const headings = ["Release", "Crash-free sessions", "Crash-free users", ">Sessions", ">Events"];
  const note = releases.some((each) => each.sessions)
    ? `Bars run from ${Math.round(start * 100)}% to 100%`
    : "Crash-free rates need an SDK that sends sessions";
  const list = h("div", { class: "releases flush" }, table(headings, rows.slice(0, FEW_RELEASES)));
  const showAll = () => {
    fill(list, table(headings, rows));
    all.remove();
  };
  const all = button(`Show all ${rows.length}`, showAll, "quiet");
  const hasMore = rows.length > FEW_RELEASES;
  return card("Releases", list, h("small", { class: "muted" }, note), hasMore && all);
}

/** @param {string} base @param {Issue[]} issues */
function topIssuesCard(base, issues) {
  const content = issues.length
    ? entryList(issues.map((issue) => issueEntry(base, issue)))
    : empty("Nothing is unresolved");
  const all = h("a", { href: link(`${base}/issues`, filters()) }, "All issues");
  return card("Top issues", content, all);
}

/** @param {import("../routes.js").Visit} visit */
export async function overviewPage(visit) {
  const base = `/projects/${visit.project.id}`;
  const [overview, top, bar] = await Promise.all([
    get(`${base}/overview`, filters()),
    get(`${base}/issues`, filters({ limit: TOP_ISSUES })),
    filterBar(base),
  ]);
  if (!overview.has_events && !visit.signal.aborted) redirect(`${base}/start`);
  const { health, issues, releases } = overview;
  const json = jsonLink(apiUrl(`${base}/overview`, filters()));
  return [
    pageHeader("Overview", null, json, reportIntake(visit)),
    bar,
    NOT_OF_SESSIONS.some((name) => filters().get(name)) &&
      h("p", { class: "muted" }, "Crash-free rates follow only period, release and environment."),
    h(
      "div",
      { class: "figures" },
      healthFigure("session", health.crashed_sessions, health.sessions),
      healthFigure("user", health.crashed_users, health.users),
      figure("Events", compact(overview.events), `${counted(overview.users, "user")} affected`),
      figure("Unresolved issues", compact(issues.unresolved), `${issues.regressed} regressed`),
    ),
    card("Events over time", barChart(overview.timeline)),
    releases.length > 0 && releasesCard(base, releases),
    topIssuesCard(base, top.issues),
  ];
}
