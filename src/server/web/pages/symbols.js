/** The symbols that are missing, those that are stored, and uploading more. */

import { apiUrl, get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { bytes } from "../lib/format.js";
import { withQuery } from "../lib/router.js";
import { isAdmin } from "../lib/session.js";
import { dropTarget } from "../ui/drop.js";
import { imageCell, missingSymbols } from "../ui/missing_symbols.js";
import { tokensCard } from "../ui/tokens.js";
import { badge, button, card, empty, filePicker, jsonLink } from "../ui/widgets.js";
import { pageHeader, reasonOf, table } from "../ui/widgets.js";

const PAGE_SIZE = 50;
/** What a dSYM's folder holds besides its debug files. */
const PACKAGING = /\.(plist|yml|swiftinterface|swiftmodule)$/;

/**
 * @typedef {object} Stored
 * @property {string} debug_id
 * @property {string} name
 * @property {string} arch
 * @property {string} holds
 * @property {Record<string, number>} files
 */

/** @param {Stored} image */
function storedRow({ debug_id, name, arch, holds, files }) {
  const size = Object.values(files).reduce((sum, each) => sum + each, 0);
  const contents = badge(holds, holds === "lines" ? "good" : "");
  return [imageCell({ uuid: debug_id, name, arch }), contents, size > 0 && bytes(size)];
}

/** @param {HTMLElement} place @param {Stored[]} [shown] @param {string} [after] */
async function drawStored(place, shown = [], after) {
  const { symbols, next } = await get("/symbols", { limit: PAGE_SIZE, after });
  const images = [...shown, ...symbols];
  const content = images.length
    ? table(["Image", "Holds", ">Size"], images.map(storedRow))
    : empty("No symbols yet", "Drop a dSYM, a zip of them or an ELF file on this page.");
  const more = next && button("Show more", () => drawStored(place, images, next));
  fill(place, card("Stored, for all projects", [content, more], jsonLink(apiUrl("/symbols"))));
}

/** @param {File} file @param {HTMLElement} log */
async function upload(file, log) {
  const line = log.appendChild(h("p", { class: "callout info" }, `Uploading ${file.name}…`));
  try {
    /** @type {{symbols: Stored[]}} */
    const { symbols } = await send("POST", withQuery("/symbols", { name: file.name }), file);
    const images = symbols.map(({ name, arch }) => `${name} (${arch})`);
    fill(line, `Stored ${images.join(", ")}.`).className = "callout good";
  } catch (error) {
    fill(line, reasonOf(error)).className = "callout bad";
  }
}

/** @param {import("../routes.js").Visit} visit */
export async function symbolsPage({ project, signal }) {
  const path = `/projects/${project.id}`;
  const log = h("div", { class: "notice column", role: "status" });
  const stored = h("div");

  /** @param {File[]} files */
  async function receive(files) {
    const wanted = files.filter(({ name }) => !PACKAGING.test(name));
    fill(log);
    for (const file of wanted.length ? wanted : files) await upload(file, log);
    await drawStored(stored);
  }

  const [missing, tokens] = await Promise.all([
    missingSymbols(path, signal),
    isAdmin().then((may) => (may ? tokensCard() : null)),
    drawStored(stored),
  ]);
  dropTarget(signal, "Drop dSYMs, zips or ELF files to upload them", receive);
  const about = "Drop dSYMs here. The events that wait for them are symbolicated and regrouped.";
  const actions = [jsonLink(apiUrl(`${path}/missing-symbols`)), filePicker("Upload", receive)];
  return [pageHeader("Symbols", about, actions), log, missing, stored, tokens];
}
