/** Every page of the dashboard. */

import { eventPage } from "./pages/event.js";
import { failedPage, feedPage } from "./pages/feed.js";
import { issuePage } from "./pages/issue.js";
import { issuesPage } from "./pages/issues.js";
import { overviewPage } from "./pages/overview.js";

/** @typedef {{id: number, slug: string, name?: string, dsn: string}} Project */

/**
 * @typedef {object} Visit What a page is given.
 * @property {Record<string, string>} params the named parts of its path
 * @property {URLSearchParams} query
 * @property {Project[]} projects
 * @property {Project} project the one in the path; only for a path that names one
 * @property {AbortSignal} signal aborted when the page is left or drawn again
 */

/**
 * @typedef {object} Route
 * @property {string} path
 * @property {(visit: Visit) => Promise<import("./lib/dom.js").Child>} page
 * @property {{label: string, icon: import("./ui/icons.js").IconName}} [menu]
 * @property {string} [under] the label of the menu entry that it belongs to
 * @property {boolean} [isPublic] shown without the navigation, to someone not signed in
 */

/** @type {Route[]} */
export const routes = [
  { path: "/projects/:project", page: overviewPage, menu: { label: "Overview", icon: "overview" } },
  { path: "/projects/:project/issues", page: issuesPage, menu: { label: "Issues", icon: "issues" } },
  { path: "/projects/:project/issues/:issue", page: issuePage, under: "Issues" },
  { path: "/projects/:project/events", page: feedPage, menu: { label: "Live feed", icon: "live" } },
  { path: "/projects/:project/events/:event", page: eventPage, under: "Live feed" },
  {
    path: "/projects/:project/failed",
    page: failedPage,
    menu: { label: "Not processed", icon: "warning" },
  },
];
