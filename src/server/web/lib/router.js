/** A page's path and its filters follow the "#" of the address, so any view can be linked to. */

/** @typedef {URLSearchParams | Record<string, string | number | null | undefined>} Query */

/**
 * Leaves out what is empty.
 * @param {string} path
 * @param {Query} [query]
 */
export function withQuery(path, query = {}) {
  const entries = query instanceof URLSearchParams ? [...query] : Object.entries(query);
  const given = entries.flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/**
 * The address of a page.
 * @param {string} path
 * @param {Query} [query]
 */
export function link(path, query) {
  return `#${withQuery(path, query)}`;
}

export function currentPlace() {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { path: path || "/", query: new URLSearchParams(query.join("?")) };
}

/** Draws the current page again, from fresh data. */
export function refresh() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** @param {string} path @param {Query} [query] */
export function navigate(path, query) {
  history.pushState(null, "", link(path, query));
  refresh();
}

/**
 * Leaves no step for the Back button.
 * @param {string} path
 * @param {Query} [query]
 */
export function redirect(path, query) {
  history.replaceState(null, "", link(path, query));
  refresh();
}

/**
 * @param {string} pattern such as "/projects/:project" @param {string} path
 * @returns {Record<string, string> | null} the named parts
 */
export function match(pattern, path) {
  const found = new RegExp(`^${pattern.replace(/:(\w+)/g, "(?<$1>[\\w-]+)")}/?$`).exec(path);
  return found && { ...found.groups };
}

/**
 * Runs `task` again and again while the page is open and in sight. A failure waits for next time.
 * @param {AbortSignal} signal @param {number} milliseconds @param {() => Promise<unknown>} task
 */
export async function poll(signal, milliseconds, task) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (signal.aborted) return;
    if (!document.hidden) await task().catch(console.warn);
  }
}
