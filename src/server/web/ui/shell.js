/** What surrounds every page: the navigation, and the choice of project and theme. */

import { h } from "../lib/dom.js";
import { link, navigate } from "../lib/router.js";
import { icon } from "./icons.js";
import { button } from "./widgets.js";

/** @typedef {import("../routes.js").Route} Route */
/** @typedef {import("../routes.js").Project} Project */

export function applyTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? system;
}

function switchTheme() {
  const isDark = document.documentElement.dataset.theme === "dark";
  localStorage.setItem("theme", isDark ? "light" : "dark");
  applyTheme();
}

export function brand() {
  const mark = h("img", { src: "web/icon.svg", alt: "", width: 26, height: 26 });
  return h("a", { class: "brand", href: link("/") }, mark, "Faultline");
}

/** @param {Project[]} projects @param {Project} current */
function projectPicker(projects, current) {
  const options = projects.map(({ id, name, slug }) =>
    h("option", { value: id, selected: id === current.id }, name ?? slug),
  );
  const picker = h("select", { id: "project", "aria-label": "Project" }, options);
  picker.onchange = () => navigate(`/projects/${picker.value}`);
  return picker;
}

/**
 * @param {Route[]} routes @param {Route | undefined} current
 * @param {Project[]} projects @param {Project | undefined} project
 */
export function sidebar(routes, current, projects, project) {
  const section = current?.under ?? current?.menu?.label;
  const entries = (/** @type {boolean} */ ofProject) =>
    routes.map(({ path, menu }) => {
      if (!menu || path.includes(":project") !== ofProject) return null;
      const href = link(path.replace(":project", String(project?.id)));
      const properties = { href, "aria-current": menu.label === section && "page" };
      return h("a", properties, icon(menu.icon), menu.label);
    });
  return h(
    "aside",
    { class: "sidebar" },
    button("Skip to content", () => document.querySelector("main")?.focus(), "skip"),
    brand(),
    project && projectPicker(projects, project),
    h("nav", { "aria-label": "Pages" }, project && entries(true), h("hr"), entries(false)),
    button([icon("theme"), h("span", {}, "Switch theme")], switchTheme, "quiet theme"),
  );
}
