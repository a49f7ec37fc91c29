/** Asking before something that cannot be undone. */

import { h } from "../lib/dom.js";
import { button } from "./widgets.js";

/**
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
function ask(question, consequence, verb) {
  const dialog = h("dialog", { class: "question", "aria-label": question });
  const dismiss = () => dialog.close();
  const choices = [
    button("Cancel", dismiss),
    button(verb, () => dialog.close("yes"), "danger"),
  ];
  dialog.append(h("h2", {}, question), h("p", {}, consequence));
  dialog.append(h("div", { class: "row" }, choices));
  document.body.appendChild(dialog).showModal();
  addEventListener("popstate", dismiss);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      removeEventListener("popstate", dismiss);
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/**
 * A button that asks "VERB SUBJECT?" before it does its work.
 * @param {string} verb
 * @param {string} subject
 * @param {string} consequence
 * @param {() => Promise<unknown>} work
 */
export function carefulButton(verb, subject, consequence, work) {
  const confirmed = async () => (await ask(`${verb} ${subject}?`, consequence, verb)) && work();
  const element = button(verb, confirmed, "danger");
  element.setAttribute("aria-label", `${verb} ${subject}`);
  return element;
}
