/** Files dropped on the window. */

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { navigate } from "../lib/router.js";
import { action, filePicker, reasonOf, toast } from "./widgets.js";

/**
 * The whole window takes files until the page is left.
 * @param {AbortSignal} signal @param {string} text shown while files are held over it
 * @param {(files: File[]) => unknown} receive
 */
export function dropTarget(signal, text, receive) {
  const veil = h("div", { class: "veil" }, text);
  const show = (/** @type {DragEvent} */ event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.append(veil);
  };
  const take = action((/** @type {DragEvent} */ event) => {
    veil.remove();
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    return receive([...event.dataTransfer.files]);
  });
  addEventListener("dragover", show, { signal });
  addEventListener("drop", take, { signal });
  veil.addEventListener("dragleave", () => veil.remove());
  signal.addEventListener("abort", () => veil.remove());
}

/**
 * Sends each file, whatever becomes of the others, and goes to where they will appear.
 * @param {{id: number}} project @param {File[]} files
 */
export async function sendReports(project, files) {
  let sent = 0;
  for (const file of files) {
    try {
      await send("POST", `/projects/${project.id}/reports`, file);
      sent++;
    } catch (error) {
      toast(`${file.name}: ${reasonOf(error)}`, "bad");
    }
  }
  if (!sent) return;
  toast(`Received ${counted(sent, "file")}.`);
  navigate(`/projects/${project.id}/events`);
}

/**
 * Lets a page take reports by drop, and gives a button that does the same.
 * @param {import("../routes.js").Visit} visit
 */
export function reportIntake({ project, signal }) {
  const receive = (/** @type {File[]} */ files) => sendReports(project, files);
  dropTarget(signal, "Drop crash reports to add them", receive);
  return filePicker("Add reports", receive);
}
