/** A project's name, keys, webhook and releases. */

import { apiUrl, get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { link, navigate } from "../lib/router.js";
import { isAdmin } from "../lib/session.js";
import { change } from "../ui/change.js";
import { carefulButton } from "../ui/confirm.js";
import { webhookCard } from "../ui/webhook.js";
import { button, card, copyable, empty, field, form } from "../ui/widgets.js";
import { jsonLink, pageHeader, table, time } from "../ui/widgets.js";

/** @typedef {{key: string, dsn: string}} Key */
/** @typedef {{name: string, first_seen: string, events: number, sessions: number}} Release */

/** @param {string} path @param {Key[]} keys @param {boolean} mayChange */
function keysCard(path, keys, mayChange) {
  const revoker = (/** @type {string} */ key) =>
    carefulButton("Revoke", `key ${key.slice(0, 8)}`, "Apps that have it can send no more.", () =>
      change("Revoked the key.", "DELETE", `${path}/keys/${key}`),
    );
  const rows = keys.map(({ key, dsn }) =>
    h("div", { class: "key" }, copyable(dsn), mayChange && keys.length > 1 && revoker(key)),
  );
  const about = "A DSN can only send, so it may ship in the app. To replace one, add a key first.";
  return card(
    "DSNs",
    [h("p", { class: "muted" }, about), rows],
    mayChange && button("Add a key", () => change("Added a key.", "POST", `${path}/keys`)),
  );
}

/** @param {string} path @param {Release[]} releases @param {boolean} mayChange */
function releasesCard(path, releases, mayChange) {
  const deleter = (/** @type {string} */ name) =>
    carefulButton("Delete", name, "Its events, sessions and counts are deleted for good.", () =>
      change(`Deleted ${name}.`, "DELETE", `${path}/releases/${encodeURIComponent(name)}`),
    );
  const rows = releases.map(({ name, first_seen, events, sessions }) => [
    h("a", { href: link(`${path}/issues`, { release: name }) }, name),
    time(first_seen),
    number(events),
    number(sessions),
    mayChange && h("div", { class: "actions" }, deleter(name)),
  ]);
  const content = rows.length
    ? table(["Release", "First seen", ">Events", ">Sessions", ""], rows)
    : empty("No release yet", "A release appears with its first event or session.");
  return card("Releases", content, jsonLink(apiUrl(`${path}/releases`)));
}

/** @param {string} path @param {string} name */
function projectCard(path, name) {
  const input = field("Name", { name: "name", required: true, value: name, autocomplete: "off" });
  const consequence = "Its issues, events and keys are deleted for good.";
  return card(
    "Project",
    form("Rename", input, (values) => change("Renamed the project.", "PATCH", path, values)),
    carefulButton("Delete", `project ${name}`, consequence, async () => {
      await send("DELETE", path);
      navigate("/projects");
    }),
  );
}

/** @type {import("../routes.js").Route["page"]} */
export async function settingsPage({ project, signal }) {
  const path = `/projects/${project.id}`;
  const [{ name, keys }, { releases }, mayChange] = await Promise.all([
    get(path),
    get(`${path}/releases`),
    isAdmin(),
  ]);
  const about = mayChange ? name : `${name} · only admins change these`;
  return [
    pageHeader("Settings", about, jsonLink(apiUrl(path))),
    keysCard(path, keys, mayChange),
    mayChange && (await webhookCard(path, signal)),
    releasesCard(path, releases, mayChange),
    mayChange && projectCard(path, name),
  ];
}
