import { send } from "../lib/api.js";
import { refresh } from "../lib/router.js";
import { toast } from "./widgets.js";

/**
 * Asks the server for a change, says so, and draws the page again.
 * @param {string} notice
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
export async function change(notice, method, path, body) {
  await send(method, path, body);
  toast(notice);
  refresh();
}
