/** One's own account. */

import { apiUrl, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { navigate } from "../lib/router.js";
import { signedIn } from "../lib/session.js";
import { change } from "../ui/change.js";
import { nameField, newPasswordField, passwordField } from "../ui/credentials.js";
import { icon } from "../ui/icons.js";
import { button, card, form, jsonLink, pageHeader } from "../ui/widgets.js";

async function signOut() {
  await send("DELETE", "/session");
  navigate("/sign-in");
}

export async function accountPage() {
  const { name, role } = await signedIn();
  const fields = [
    h("div", { hidden: true }, nameField({ value: name })), // for password managers
    passwordField("Current password", "current_password"),
    newPasswordField("New password"),
    h("p", { class: "muted" }, "This signs you out of every other browser."),
  ];
  const submit = (/** @type {Record<string, string>} */ values) =>
    change("Changed your password.", "POST", "/password", values);
  return [
    pageHeader(
      "Account",
      `${name} · ${role}`,
      jsonLink(apiUrl("/session")),
      button([icon("leave"), "Sign out"], signOut),
    ),
    card("Password", form("Change password", fields, submit)),
  ];
}
