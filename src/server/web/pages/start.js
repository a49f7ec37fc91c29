/** How to send a project its first crash. */

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { link, poll } from "../lib/router.js";
import { reportIntake } from "../ui/drop.js";
import { uploadCommand } from "../ui/tokens.js";
import { button, card, copyable, pageHeader } from "../ui/widgets.js";

const POLL_MILLISECONDS = 1500;

/** @type {{name: string, advice: string, code: (dsn: string) => string}[]} */
const WAYS = [
  {
    name: "Swift",
    advice: "Add the Faultline package, and start it first. A crash is sent at the next launch.",
    code: (dsn) => `import Faultline\n\ntry CrashReporter.start(.init(dsn: "${dsn}"))`,
  },
  {
    name: "C and Objective-C",
    advice: "Link faultline-sdk, and start it first. A crash is sent at the next launch.",
    code: (dsn) =>
      "#include <faultline/sdk.h>\n\n" +
      `faultline_sdk_start(FAULTLINE_SDK_OPTIONS(.dsn = "${dsn}"), NULL);`,
  },
  {
    name: "Sentry SDK",
    advice: "An app that has one of Sentry's SDKs needs only this DSN.",
    code: (dsn) => `SentrySDK.start { options in\n    options.dsn = "${dsn}"\n}`,
  },
  {
    name: "Any program",
    advice: "Run it unchanged. This one crashes at once, to show that all is connected.",
    code: (dsn) => `faultline run --dsn ${dsn} -- bash -c 'kill -SEGV $$'`,
  },
];

/** @param {string} dsn */
function waysToSend(dsn) {
  const shown = h("div", { class: "column" });
  const choices = WAYS.map(({ name }, index) => button(name, () => choose(index), "choice"));
  /** @param {number} chosen */
  function choose(chosen) {
    choices.forEach((each, index) => each.setAttribute("aria-pressed", String(index === chosen)));
    fill(shown, h("p", { class: "muted" }, WAYS[chosen].advice), copyable(WAYS[chosen].code(dsn)));
  }
  choose(0);
  return [h("div", { class: "row" }, choices), shown];
}

/** @param {string} dsn */
function loopbackWarning(dsn) {
  if (!/^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(dsn).hostname)) return null;
  return h(
    "p",
    { class: "muted" },
    "Only the server's machine reaches that address. For a device, start the server with ",
    [h("code", {}, "--listen"), " and ", h("code", {}, "--public-url"), "."],
  );
}

/** @param {string} projectPath @param {AbortSignal} signal */
async function arrival(projectPath, signal) {
  const status = h("p", { class: "callout info", role: "status" }, "Waiting for the first event…");
  let hasArrived = false;
  async function check() {
    if (hasArrived) return;
    hasArrived = (await get(`${projectPath}/overview`, { period: "24h" })).has_events;
    if (!hasArrived) return;
    const issues = h("a", { href: link(`${projectPath}/issues`) }, "See the issues");
    fill(status, "Events are arriving. ", issues).className = "callout good";
  }
  await check();
  poll(signal, POLL_MILLISECONDS, check);
  return status;
}

/** @param {import("../routes.js").Visit} visit */
export async function startPage(visit) {
  const { project, signal } = visit;
  const { dsn } = project;
  const path = `/projects/${project.id}`;
  const symbolsAdvice = h(
    "p",
    { class: "muted" },
    "Crashes show at once, and gain names and lines when their symbols arrive. Drop a dSYM on the ",
    [h("a", { href: link(`${path}/symbols`) }, "symbols page"), ", or make a token there for CI."],
  );
  const reportAdvice = "Drop an .ips or .crash file, a MetricKit payload or a zip of them here.";
  return [
    pageHeader("Send your first crash", project.name),
    await arrival(path, signal),
    card("1. Point the app at this DSN", [copyable(dsn), loopbackWarning(dsn), waysToSend(dsn)]),
    card("2. Upload its symbols", [symbolsAdvice, uploadCommand("…")]),
    card(
      "Or start with a report that you have",
      h("p", { class: "muted" }, reportAdvice),
      reportIntake(visit),
    ),
  ];
}
