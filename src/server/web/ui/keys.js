/** Keyboard shortcuts. */

/** @param {number} step */
function moveThroughRows(step) {
  const rows = [...document.querySelectorAll("main .entry")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, current + step)]?.querySelector("a")?.focus();
}

/** @type {Record<string, (() => void) | undefined>} */
const SHORTCUTS = {
  "/": () => document.getElementById("search")?.focus(),
  j: () => moveThroughRows(1),
  k: () => moveThroughRows(-1),
  x: () => document.activeElement?.closest(".entry")?.querySelector("input")?.click(),
};

/** @param {KeyboardEvent} event */
export function handleShortcut(event) {
  const isTyping = document.activeElement?.matches("input:not([type=checkbox]), select, textarea");
  const shortcut = SHORTCUTS[event.key];
  if (!shortcut || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  shortcut();
}
