/** The ways in: signing in, making the first account, and following a link from an admin. */

import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { redirect } from "../lib/router.js";
import { nameField, newPasswordField, passwordField } from "../ui/credentials.js";
import { card, field, form, pageHeader } from "../ui/widgets.js";

/** @typedef {import("../routes.js").Visit} Visit */

/**
 * @param {string} route
 * @param {Record<string, string>} values
 * @param {URLSearchParams} query its `next` is the page that was asked for
 */
async function enter(route, values, query) {
  await send("POST", route, values);
  if (!(await get("/session")).account)
    throw new Error("The browser did not keep the cookie. Allow it, and use the public address.");
  redirect(query.get("next") ?? "/");
}

/** @param {Visit} visit */
function setUpForm({ params, query }) {
  const tokenFields = !params.code && [
    field("Admin token", { name: "code", type: "password", required: true, autocomplete: "off" }),
    h(
      "p",
      { class: "muted" },
      ["It is ", h("code", {}, "$FAULTLINE_TOKEN"), ", or else in the file "],
      [h("code", {}, "admin-token"), " of the data folder. Or open the link in the server's log."],
    ),
  ];
  const fields = [nameField({ autofocus: true }), newPasswordField("Password"), tokenFields];
  const submit = (/** @type {Record<string, string>} */ values) =>
    enter("/setup", { ...params, ...values }, query);
  return [
    pageHeader("Set up Faultline", "Make the admin's account. It can invite the others."),
    card(null, form("Create account", fields, submit)),
  ];
}

/** @param {Visit} visit */
export async function signInPage(visit) {
  const session = await get("/session");
  if (session.needs_setup) return setUpForm(visit);
  const fields = [nameField({ autofocus: true }), passwordField("Password", "password")];
  return [
    pageHeader("Sign in"),
    card(null, form("Sign in", fields, (values) => enter("/session", values, visit.query))),
    h("p", { class: "muted" }, "Forgot your password? An admin can make you a link for a new one."),
  ];
}

/** @param {Visit} visit */
export async function welcomePage({ params, query }) {
  const fields = [
    nameField({ value: query.get("name"), readonly: true }),
    newPasswordField("Password"),
  ];
  const submit = (/** @type {Record<string, string>} */ { password }) =>
    enter("/welcome", { code: params.code, password }, query);
  return [pageHeader("Choose a password"), card(null, form("Save and sign in", fields, submit))];
}
