/** Files dropped on the window. */

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { navigate, withQuery } from "../lib/router.js";
import { action, filePicker, reasonOf, toast } from "./widgets.js";

/**
 * A file, or those in a folder but for hidden ones.
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [await new Promise((resolve, reject) => file.file(resolve, reject))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return files;
    for (const each of batch) files.push(...(await filesIn(each)));
  }
}

/** @param {DataTransferItem} item */
async function droppedFiles(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesIn(entry) : item.getAsFile() ?? [];
}

/**
 * The whole window takes files and folders until the page is left.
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
  const take = action(async (/** @type {DragEvent} */ event) => {
    veil.remove();
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    const dropped = await Promise.all([...event.dataTransfer.items].map(droppedFiles));
    return receive(dropped.flat());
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
      await send("POST", withQuery(`/projects/${project.id}/reports`, { name: file.name }), file);
      sent++;
    } catch (error) {
      const reason = reasonOf(error);
      toast(reason.startsWith(file.name) ? reason : `${file.name}: ${reason}`, "bad");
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
