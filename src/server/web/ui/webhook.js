/** A project's webhook: where it goes, and how its last call went. */

import { get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { poll } from "../lib/router.js";
import { change } from "./change.js";
import { carefulButton } from "./confirm.js";
import { badge, button, card, copyable, field, form, time, toast } from "./widgets.js";

const POLL_MILLISECONDS = 1000;

/**
 * @typedef {object} Webhook
 * @property {string} url
 * @property {string} secret
 * @property {number} spike_threshold
 * @property {number} waiting
 * @property {string | null} last_attempt
 * @property {string} last_failure
 */

/** @param {Webhook} webhook */
function lastCall({ last_attempt, last_failure, waiting }) {
  if (!last_attempt) return h("span", { class: "muted" }, "It has not been called yet.");
  return [
    last_failure ? badge("failed", "bad") : badge("delivered", "good"),
    time(last_attempt),
    last_failure && h("span", {}, last_failure),
    waiting > 0 && badge(`${counted(waiting, "message")} waiting`, "warn"),
  ];
}

/** @param {string} path @param {Webhook | null} webhook */
function webhookForm(path, webhook) {
  const fields = [
    field("URL", { name: "url", type: "url", required: true, value: webhook?.url }),
    field("A spike is this many events of one issue in an hour (0 for none)", {
      name: "spike",
      type: "number",
      required: true,
      min: 0,
      value: webhook?.spike_threshold ?? 100,
    }),
  ];
  return form("Save webhook", fields, ({ url, spike }) => {
    const body = { url, spike_threshold: Number(spike), secret: webhook?.secret };
    return change("Saved the webhook.", "PUT", path, body);
  });
}

/** @param {string} projectPath @param {AbortSignal} signal */
export async function webhookCard(projectPath, signal) {
  const path = `${projectPath}/webhook`;
  /** @type {{webhook: Webhook | null}} */
  const { webhook } = await get(path);
  const about = h("p", { class: "muted" }, "It is told of new issues, regressions and spikes.");
  if (!webhook) return card("Webhook", [about, webhookForm(path, null)]);

  const status = h("p", { class: "row" }, lastCall(webhook));
  poll(signal, POLL_MILLISECONDS, async () => fill(status, lastCall((await get(path)).webhook)));
  const secret = h("details", {}, h("summary", {}, "Signing secret"), copyable(webhook.secret));
  const test = () => send("POST", `${path}/test`).then(() => toast("A test is on its way."));
  const remove = () => change("Removed the webhook.", "DELETE", path);
  return card(
    "Webhook",
    [about, status, webhookForm(path, webhook), secret],
    button("Send a test", test),
    carefulButton("Remove", "the webhook", "Messages that wait are not sent.", remove),
  );
}
