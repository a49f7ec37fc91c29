/** Every page of the dashboard. */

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
export const routes = [];
