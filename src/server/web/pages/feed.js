/** Events as they arrive, and those that could not be processed. */

import { apiUrl, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { link, poll } from "../lib/router.js";
import { reportIntake } from "../ui/drop.js";
import { chip, filterBar, isFiltered, linkWith } from "../ui/filters.js";
import { entryList, entryText, kindBadge, pager } from "../ui/issue_parts.js";
import { badge, button, card, empty, jsonLink, pageHeader, reasonOf } from "../ui/widgets.js";

/** @typedef {import("../lib/shapes.js").ListedEvent} ListedEvent */
/** @typedef {{events: ListedEvent[], next: string | null}} EventPage */

const POLL_MILLISECONDS = 1000;
const SHOWN_FAILURES = 5;

/** @param {string} base @param {ListedEvent} event @param {boolean} [isNew] */
function eventEntry(base, event, isNew) {
  const notes = [event.release, event.device, event.os, event.user && `User ${event.user}`];
  return h(
    "li",
    { class: isNew ? "entry new" : "entry" },
    entryText(
      link(`${base}/events/${event.id}`),
      event.failure ? { title: event.failure, culprit: event.title } : event,
      event.failure ? badge("Not processed", "warn") : kindBadge(event.kind),
      event.count > 1 && badge(`${event.count} times`),
      notes.map((note) => note && h("span", {}, note)),
    ),
    h("time", { class: "muted", datetime: event.received }, moment(new Date(event.received))),
  );
}

/** @param {URLSearchParams} query @param {EventPage} page */
function eventPager(query, { next }) {
  return pager([
    ["Newest", query.has("after") && linkWith({})],
    ["Older", next !== null && linkWith({ after: next })],
  ]);
}

/**
 * The whole feed has the latest failures in their places, so that no crash seems to have vanished.
 * @param {string} base @param {URLSearchParams} query
 * @returns {Promise<EventPage>}
 */
async function loadFeed(base, query) {
  /** @type {EventPage} */
  const page = await get(`${base}/events`, query);
  if (isFiltered() || query.has("issue") || query.has("after")) return page;
  /** @type {EventPage} */
  const failed = await get(`${base}/events`, { failed: "true", limit: SHOWN_FAILURES });
  const since = page.next ? page.events[page.events.length - 1].received : "";
  page.events.push(...failed.events.filter(({ received }) => received >= since));
  page.events.sort((a, b) => b.received.localeCompare(a.received));
  return page;
}

/**
 * @param {string} base @param {URLSearchParams} query
 * @param {EventPage} page @param {EventPage} before
 */
function feedParts(base, query, page, before) {
  const known = new Set(before.events.map(({ id }) => id));
  const entries = page.events.map((event) => eventEntry(base, event, !known.has(event.id)));
  const nothing = empty("Waiting for events", "Crashes and guard reports appear as they arrive.");
  return [card(null, entries.length ? entryList(entries) : nothing), eventPager(query, page)];
}

/**
 * Runs `update` while the page is open, and gives the controls that show and pause that.
 * @param {AbortSignal} signal @param {() => Promise<void>} update
 */
function liveControls(signal, update) {
  let isPaused = false;
  const state = h("span", { role: "status" });
  const say = (/** @type {string} */ text, /** @type {string} */ tone) => {
    state.className = `pulse ${tone}`;
    if (state.textContent !== text) fill(state, text);
  };
  const sayRunning = () => (isPaused ? say("Paused", "") : say("Live", "good"));
  const pause = button("Pause", () => {
    isPaused = !isPaused;
    fill(pause, isPaused ? "Resume" : "Pause");
    sayRunning();
  });
  sayRunning();
  poll(signal, POLL_MILLISECONDS, async () => {
    if (!isPaused) await update().then(sayRunning, (error) => say(reasonOf(error), "bad"));
  });
  return [state, pause];
}

/** @param {import("../routes.js").Visit} visit */
export async function feedPage(visit) {
  const base = `/projects/${visit.project.id}`;
  const { query, signal } = visit;
  let [shown, bar] = await Promise.all([loadFeed(base, query), filterBar(base)]);
  const feed = h("div", { class: "column" }, feedParts(base, query, shown, shown));
  const update = async () => {
    const page = await loadFeed(base, query);
    if (JSON.stringify(page) === JSON.stringify(shown)) return;
    const focused = feed.querySelector(":focus")?.id;
    fill(feed, feedParts(base, query, page, shown));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    shown = page;
  };
  const issue = query.get("issue");
  if (issue) bar.append(chip("issue", issue, `Issue #${issue}`));
  const controls = !query.has("after") && liveControls(signal, update);
  const json = jsonLink(apiUrl(`${base}/events`, query));
  return [pageHeader("Live feed", null, controls, json, reportIntake(visit)), bar, feed];
}

/** @param {import("../routes.js").Visit} visit */
export async function failedPage({ project, query }) {
  const base = `/projects/${project.id}`;
  const asked = { failed: "true", after: query.get("after") };
  /** @type {EventPage} */
  const page = await get(`${base}/events`, asked);
  const entries = page.events.map((event) => eventEntry(base, event));
  const about = "What arrived but could not be read is kept here, with the reason.";
  return [
    pageHeader("Not processed", about, jsonLink(apiUrl(`${base}/events`, asked))),
    card(null, entries.length ? entryList(entries) : empty("Everything was processed")),
    eventPager(query, page),
  ];
}
