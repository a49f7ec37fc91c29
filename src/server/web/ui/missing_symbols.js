/** The images that events wait for: the app's by release, and the system's by OS build. */

import { h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { link } from "../lib/router.js";
import { card, empty, table, time } from "./widgets.js";

/** @typedef {{uuid: string, name: string, arch: string, events: number}} Image */
/** @typedef {Image & {release: string, last_seen: string}} AppImage */
/** @typedef {{os_build: string, events: number, last_seen: string, images: Image[]}} Build */

/**
 * In capitals, as Xcode and dwarfdump print it.
 * @param {string} uuid
 */
export function uuidText(uuid) {
  return h("code", { class: "uuid" }, uuid.toUpperCase());
}

/** @param {string} projectPath @param {AppImage[]} images */
function appCard(projectPath, images) {
  const rows = images.map(({ uuid, name, arch, release, events, last_seen }) => [
    name,
    uuidText(uuid),
    arch,
    h("a", { href: link(`${projectPath}/issues`, { release }) }, release || "Unknown"),
    number(events),
    time(last_seen),
  ]);
  const content = rows.length
    ? table(["Image", "UUID", "Architecture", "Release", ">Events", "Last seen"], rows)
    : empty("Nothing is missing", "No event waits for symbols of the app's own.");
  return card("Missing from the app", content);
}

/** @param {Build} build */
function buildDetails({ os_build, events, last_seen, images }) {
  const rows = images.map((each) => [each.name, uuidText(each.uuid), each.arch, number(each.events)]);
  const figures = ` · ${counted(images.length, "image")} · ${counted(events, "event")} · `;
  return h(
    "details",
    {},
    h("summary", {}, h("strong", {}, os_build || "Unknown build"), figures, time(last_seen)),
    table(["Image", "UUID", "Architecture", ">Events"], rows),
  );
}

/** @param {Build[]} builds */
function systemCard(builds) {
  const advice = h(
    "p",
    { class: "muted" },
    "Xcode copies these from each device that it meets. Give that build's folder in ",
    [h("code", {}, "~/Library/Developer/Xcode/iOS DeviceSupport"), " to "],
    [h("code", {}, "faultline symbols upload"), "."],
  );
  return card("Missing from the system", [advice, builds.map(buildDetails)]);
}

/** @param {string} projectPath @param {{app: AppImage[], system: Build[]}} missing */
export function missingCards(projectPath, { app, system }) {
  return [appCard(projectPath, app), system.length > 0 && systemCard(system)];
}
