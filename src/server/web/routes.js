/** Every page of the dashboard. */

import { accountPage } from "./pages/account.js";
import { eventPage } from "./pages/event.js";
import { failedPage, feedPage } from "./pages/feed.js";
import { issuePage } from "./pages/issue.js";
import { issuesPage } from "./pages/issues.js";
import { overviewPage } from "./pages/overview.js";
import { peoplePage } from "./pages/people.js";
import { projectsPage } from "./pages/projects.js";
import { settingsPage } from "./pages/settings.js";
import { signInPage, welcomePage } from "./pages/sign_in.js";
import { startPage } from "./pages/start.js";
import { symbolsPage } from "./pages/symbols.js";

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
  {
    path: "/projects/:project/issues",
    page: issuesPage,
    menu: { label: "Issues", icon: "issues" },
  },
  { path: "/projects/:project/issues/:issue", page: issuePage, under: "Issues" },
  { path: "/projects/:project/events", page: feedPage, menu: { label: "Live feed", icon: "live" } },
  { path: "/projects/:project/events/:event", page: eventPage, under: "Live feed" },
  {
    path: "/projects/:project/failed",
    page: failedPage,
    menu: { label: "Not processed", icon: "warning" },
  },
  {
    path: "/projects/:project/symbols",
    page: symbolsPage,
    menu: { label: "Symbols", icon: "symbols" },
  },
  {
    path: "/projects/:project/settings",
    page: settingsPage,
    menu: { label: "Settings", icon: "settings" },
  },
  { path: "/projects/:project/start", page: startPage, under: "Overview" },
  { path: "/projects", page: projectsPage, menu: { label: "Projects", icon: "projects" } },
  { path: "/people", page: peoplePage, menu: { label: "People", icon: "people" } },
  { path: "/account", page: accountPage, menu: { label: "Account", icon: "key" } },
  { path: "/sign-in", page: signInPage, isPublic: true },
  { path: "/setup/:code", page: signInPage, isPublic: true },
  { path: "/welcome/:code", page: welcomePage, isPublic: true },
];
