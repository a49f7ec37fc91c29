/** One event, on a page of its own. */

import { downloads, eventBody, eventSurroundings } from "../event/view.js";
import { apiUrl, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { link } from "../lib/router.js";
import { shortTitle } from "../ui/issue_parts.js";
import { jsonLink, pageHeader } from "../ui/widgets.js";

/** @param {import("../routes.js").Visit} visit */
export async function eventPage({ project, params }) {
  const base = `/projects/${project.id}`;
  const path = `${base}/events/${params.event}`;
  /** @type {import("../lib/shapes.js").WholeEvent} */
  const event = await get(path);
  const href = link(`${base}/issues/${event.issue}`, { event: event.id });
  return [
    pageHeader(
      event.failure ? "Not processed" : event.culprit || event.title,
      event.failure ? event.title : event.culprit && shortTitle(event),
      jsonLink(apiUrl(path)),
      downloads(base, event),
      event.issue && h("a", { class: "button primary", href }, `Issue #${event.issue}`),
    ),
    h(
      "div",
      { class: "split" },
      h("div", { class: "column" }, eventBody(base, event)),
      h("div", { class: "column" }, eventSurroundings(base, event)),
    ),
  ];
}
