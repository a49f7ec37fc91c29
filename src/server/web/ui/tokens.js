/** The tokens with which CI uploads symbols. */

import { get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { change } from "./change.js";
import { carefulButton } from "./confirm.js";
import { card, copyable, field, form, table, time } from "./widgets.js";

/** @typedef {{id: string, name: string, created: number}} Token */

/** @param {string} token */
export function uploadCommand(token) {
  const server = new URL(".", location.href).href.slice(0, -1);
  return copyable(
    `export FAULTLINE_SERVER=${server} FAULTLINE_TOKEN=${token}\n` +
      "faultline symbols upload MyApp.xcarchive",
  );
}

/** @param {Token} token */
function tokenRow({ id, name, created }) {
  const revoke = () => change(`Revoked ${name}.`, "DELETE", `/tokens/${id}`);
  const revoker = carefulButton("Revoke", name, "Uploads that use it will fail.", revoke);
  return [name, time(created * 1000), h("div", { class: "actions" }, revoker)];
}

async function tokenTable() {
  /** @type {{tokens: Token[]}} */
  const { tokens } = await get("/tokens");
  return tokens.length > 0 && table(["Token", "Made", ""], tokens.map(tokenRow));
}

export async function tokensCard() {
  const list = h("div", { class: "notice" }, await tokenTable());
  const made = h("div", { class: "notice column", role: "status" });
  const name = field("Token name", { name: "name", required: true, placeholder: "iOS CI" });
  const maker = form("Make a token", name, async (values) => {
    const { token } = await send("POST", "/tokens", values);
    fill(made, h("p", {}, "Copy it now: it is not shown again."), uploadCommand(token));
    fill(list, await tokenTable());
    maker.reset();
  });
  const about = "Let CI upload each build's symbols, with a token that can do nothing else.";
  return card("Upload tokens", [h("p", { class: "muted" }, about), list, maker, made]);
}
