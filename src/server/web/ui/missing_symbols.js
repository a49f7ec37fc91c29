/** The images that events wait for: the app's by release, and the system's by OS build. */

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { link, poll } from "../lib/router.js";
import { card, empty, table, time } from "./widgets.js";

const POLL_MILLISECONDS = 2000;

/** @typedef {{uuid: string, name: string, arch: string}} Image */
/** @typedef {Image & {events: number}} MissingImage */
/** @typedef {MissingImage & {release: string, last_seen: string}} AppImage */
/**
 * @typedef {{os_build: string, events: number, last_seen: string, images: MissingImage[]}} Build
 */

/**
 * The UUID is in capitals, as Xcode and dwarfdump print it.
 * @param {Image} image
 */
export function imageCell({ uuid, name, arch }) {
  return [
    h("div", {}, h("strong", {}, name), " ", h("span", { class: "muted" }, arch)),
    h("code", { class: "uuid muted" }, uuid.toUpperCase()),
  ];
}

/** @param {string} projectPath @param {AppImage[]} images */
function appCard(projectPath, images) {
  const releaseLink = (/** @type {string} */ release) =>
    release && h("a", { href: link(`${projectPath}/issues`, { release }) }, release);
  const rows = images.map((image) => [
    imageCell(image),
    number(image.events),
    releaseLink(image.release),
    time(image.last_seen),
  ]);
  const content = rows.length
    ? table(["Image", ">Events", "Release", "Last seen"], rows)
    : empty("Nothing is missing", "No event waits for symbols of the app's own.");
  return card("Missing from the app", content);
}

/** @param {Build} build @param {Set<string>} opened the builds that stay open when drawn again */
function buildDetails({ os_build, events, last_seen, images }, opened) {
  const rows = images.map((image) => [imageCell(image), number(image.events)]);
  const figures = ` · ${counted(images.length, "image")} · ${counted(events, "event")} · `;
  const details = h(
    "details",
    { open: opened.has(os_build) },
    h("summary", {}, h("strong", {}, os_build || "Unknown build"), figures, time(last_seen)),
    table(["Image", ">Events"], rows),
  );
  details.ontoggle = () => (details.open ? opened.add(os_build) : opened.delete(os_build));
  return details;
}

/** @param {Build[]} builds @param {Set<string>} opened */
function systemCard(builds, opened) {
  const advice = h(
    "p",
    { class: "muted" },
    "Xcode copies these from each device that it meets. Give that build's folder in ",
    [h("code", {}, "~/Library/Developer/Xcode/iOS DeviceSupport"), " to "],
    [h("code", {}, "faultline symbols upload"), "."],
  );
  const list = builds.map((build) => buildDetails(build, opened));
  return card("Missing from the system", [advice, list]);
}

/**
 * Keeps itself current, and is left alone while nothing changes.
 * @param {string} projectPath
 * @param {AbortSignal} signal
 */
export async function missingSymbols(projectPath, signal) {
  const place = h("div", { class: "column" });
  const opened = new Set();
  let shown = "";
  async function draw() {
    const { app, system } = await get(`${projectPath}/missing-symbols`);
    const current = JSON.stringify([app, system]);
    if (current === shown) return;
    shown = current;
    fill(place, appCard(projectPath, app), system.length > 0 && systemCard(system, opened));
  }
  await draw();
  poll(signal, POLL_MILLISECONDS, draw);
  return place;
}
