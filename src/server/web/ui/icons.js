import { svg } from "../lib/dom.js";

const OUTLINES = {
  overview: "M4 20V11M10 20V4M16 20v-6M21 20H3",
  issues: "M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5",
  live: "M3 12h4l3-8 4 16 3-8h4",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  symbols: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  projects: "M3 6h6l2 2h10v11H3z",
  people: "M8 8a4 4 0 108 0 4 4 0 10-8 0M4 21c0-8 16-8 16 0",
  key: "M4 15a4 4 0 108 0 4 4 0 10-8 0M11 12l9-9M16 7l3 3",
  settings: "M4 7h16M4 17h16M9 4v6M15 14v6",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  download: "M12 4v12M7 11l5 5 5-5M4 16v4h16v-4",
  search: "M4 11a7 7 0 1014 0 7 7 0 10-14 0M16 16l5 5",
  check: "M5 13l4 4L19 7",
  ignore: "M4 12a8 8 0 1016 0 8 8 0 10-16 0M6.5 6.5l11 11",
  merge: "M6 4c0 8 6 6 6 12v4M18 4c0 8-6 6-6 12",
  theme: "M20 14A8 8 0 1110 4a7 7 0 0010 10z",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  leave: "M10 4H4v16h6M10 12h11M17 8l4 4-4 4",
};

/** @typedef {keyof typeof OUTLINES} IconName */

/** @param {IconName} name */
export function icon(name) {
  const properties = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", properties, svg("path", { d: OUTLINES[name] }));
}
