/** The fields of the forms that take names and passwords. */

import { field } from "./widgets.js";

const MIN_PASSWORD_CHARACTERS = 10;

/** @param {import("../lib/dom.js").Properties} properties */
export function nameField(properties) {
  return field("Name or email", {
    name: "name",
    required: true,
    autocomplete: "username",
    autocapitalize: "none",
    spellcheck: "false",
    ...properties,
  });
}

/** @param {string} label @param {string} name */
export function passwordField(label, name) {
  return field(label, { name, type: "password", required: true, autocomplete: "current-password" });
}

/** @param {string} label */
export function newPasswordField(label) {
  return field(label, {
    name: "password",
    type: "password",
    required: true,
    autocomplete: "new-password",
    minlength: MIN_PASSWORD_CHARACTERS,
    placeholder: `At least ${MIN_PASSWORD_CHARACTERS} characters`,
  });
}
