/** Inviting people, and their roles. */

import { apiUrl, get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { signedIn } from "../lib/session.js";
import { change } from "../ui/change.js";
import { carefulButton } from "../ui/confirm.js";
import { nameField } from "../ui/credentials.js";
import { action, badge, button, card, copyable, empty, form } from "../ui/widgets.js";
import { jsonLink, pageHeader, table, time } from "../ui/widgets.js";

/** @typedef {import("../lib/session.js").Account} Account */
/** @typedef {(path: string, body?: unknown) => Promise<void>} LinkMaker */

/** @param {string} role @param {import("../lib/dom.js").Properties} properties */
function rolePicker(role, properties) {
  const options = ["member", "admin"].map((each) => h("option", { selected: each === role }, each));
  return h("select", properties, options);
}

/** @param {Account} person @param {Account} me @param {LinkMaker} makeLink */
function personRow({ name, role, has_password, created }, me, makeLink) {
  const path = `/users/${name}`;
  if (name === me.name) return [[name, " ", badge("you")], role, time(created * 1000), null];
  const onchange = action(({ target }) =>
    change(`${name} has the role of ${target.value}.`, "PATCH", path, { role: target.value }),
  );
  const remove = () => change(`Removed ${name}.`, "DELETE", path);
  return [
    [name, " ", !has_password && badge("invited", "info")],
    rolePicker(role, { id: `role-${name}`, "aria-label": `Role of ${name}`, onchange }),
    time(created * 1000),
    h(
      "div",
      { class: "actions" },
      button("New password link", () => makeLink(`${path}/link`)),
      carefulButton("Remove", name, "They are signed out at once.", remove),
    ),
  ];
}

/** @param {LinkMaker} makeLink */
function invitationForm(makeLink) {
  const fields = [
    nameField({ autocomplete: "off" }),
    h("label", { class: "field" }, h("span", {}, "Role"), rolePicker("member", { name: "role" })),
  ];
  const element = form("Invite", fields, async (values) => {
    await makeLink("/users", values);
    element.reset();
  });
  return element;
}

/** @param {{name: string, link: string}} person */
function linkNotice({ name, link }) {
  const advice = `Give this link to ${name}. It works once, within 7 days, and is not shown again.`;
  return h("div", { class: "callout good column" }, h("p", {}, advice), copyable(link));
}

export async function peoplePage() {
  const me = await signedIn();
  if (me.role !== "admin")
    return [pageHeader("People"), card(null, empty("Only admins see and invite people"))];
  const notice = h("div", { class: "notice", role: "status" });
  const list = h("div", { class: "flush" });

  async function drawList() {
    /** @type {{users: Account[]}} */
    const { users } = await get("/users");
    const rows = users.map((person) => personRow(person, me, makeLink));
    fill(list, table(["Name", "Role", "Added", ""], rows));
  }

  /** @type {LinkMaker} */
  async function makeLink(path, body) {
    fill(notice, linkNotice(await send("POST", path, body))).scrollIntoView({ block: "nearest" });
    await drawList();
  }

  await drawList();
  const roles = "Members work on issues and upload symbols. Admins also manage all else.";
  return [
    pageHeader("People", roles, jsonLink(apiUrl("/users"))),
    notice,
    card(null, list),
    card("Invite someone", invitationForm(makeLink)),
  ];
}
