/** Every project, with the DSN that its app sends to. */

import { apiUrl, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { link, navigate } from "../lib/router.js";
import { isAdmin } from "../lib/session.js";
import { card, copyable, empty, field, form, jsonLink, pageHeader } from "../ui/widgets.js";

/** @param {import("../routes.js").Project} project */
function projectCard({ id, name, dsn }) {
  return card(
    h("a", { href: link(`/projects/${id}`) }, name),
    copyable(dsn),
    h("a", { class: "button quiet", href: link(`/projects/${id}/start`) }, "How to send"),
    h("a", { class: "button quiet", href: link(`/projects/${id}/settings`) }, "Settings"),
  );
}

/** @param {Record<string, string>} values */
async function create(values) {
  const { id } = await send("POST", "/projects", values);
  navigate(`/projects/${id}/start`);
}

/** @param {import("../routes.js").Visit} visit */
export async function projectsPage({ projects }) {
  const name = field("Name", { name: "name", required: true, autocomplete: "off" });
  const about = "Each app has a project, and sends to its DSN.";
  return [
    pageHeader("Projects", about, jsonLink(apiUrl("/projects"))),
    projects.length ? projects.map(projectCard) : card(null, empty("There is no project")),
    (await isAdmin()) && card("New project", form("Create project", name, create)),
  ];
}
