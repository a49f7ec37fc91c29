/** Draws the page that the address names. */

import { ApiError, get } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { currentPlace, link, match, redirect, refresh, withQuery } from "./lib/router.js";
import { routes } from "./routes.js";
import { handleShortcut } from "./ui/keys.js";
import { applyTheme, brand, sidebar } from "./ui/shell.js";
import { button, empty, reasonOf, toasts } from "./ui/widgets.js";

/** @typedef {import("./routes.js").Project} Project */

const frame = h("div");
let visit = new AbortController();
let shownPath = "";

/**
 * The project in the address, or else the one last seen.
 * @param {Project[]} projects
 * @param {string} [id]
 */
function chooseProject(projects, id) {
  const wanted = id ?? localStorage.getItem("project");
  const project = projects.find((each) => String(each.id) === wanted);
  if (project) localStorage.setItem("project", String(project.id));
  return project ?? projects[0];
}

function notFound() {
  return empty("There is no such page", h("a", { href: link("/") }, "Go to the overview"));
}

/**
 * Keeps the keyboard's place when a page is only drawn again.
 * @param {string} path
 * @param {HTMLElement[]} parts
 */
function show(path, parts) {
  const focused = document.activeElement?.id;
  fill(frame, parts);
  const heading = frame.querySelector("h1")?.textContent;
  document.title = heading ? `${heading} · Faultline` : "Faultline";
  if (path !== shownPath) {
    frame.querySelector("[aria-current=page]")?.scrollIntoView({ inline: "center" });
    scrollTo(0, 0);
  }
  const kept = path === shownPath && focused ? document.getElementById(focused) : null;
  const target = kept ?? frame.querySelector("[autofocus]") ?? frame.querySelector("main");
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  if (kept instanceof HTMLInputElement && kept.type === "search")
    kept.selectionStart = kept.value.length;
  shownPath = path;
}

async function draw() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const { path, query } = currentPlace();
  const route = routes.find((each) => match(each.path, path));
  const params = (route && match(route.path, path)) ?? {};
  /** @type {Project[]} */
  let projects = [];
  let project, content;
  frame.setAttribute("aria-busy", "true");
  try {
    if (!route?.isPublic) ({ projects } = await get("/projects"));
    if (signal.aborted) return;
    project = chooseProject(projects, params.project);
    if (path === "/") return redirect(project ? `/projects/${project.id}` : "/projects");
    const exists = route && (!params.project || params.project === String(project?.id));
    content = exists ? await route.page({ params, query, projects, project, signal }) : notFound();
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof ApiError && error.status === 401 && !route?.isPublic)
      return redirect("/sign-in", { next: withQuery(path, query) });
    content = empty("This page cannot be shown", reasonOf(error), button("Try again", refresh));
  }
  if (signal.aborted) return;
  frame.className = route?.isPublic ? "gate" : "app";
  frame.removeAttribute("aria-busy");
  show(path, [
    route?.isPublic ? brand() : sidebar(routes, route, projects, project),
    h("main", { tabindex: -1 }, content),
  ]);
}

applyTheme();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", applyTheme);
document.body.append(frame, toasts);
addEventListener("keydown", handleShortcut);
addEventListener("hashchange", draw);
draw();
