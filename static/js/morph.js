// Updates a region of the page in place, so that focus, caret, scroll position and open menus survive.

import { Idiomorph } from "../vendor/idiomorph.js";

const FIELDS = "input, select, textarea";
const FOCUSED_TEXT_FIELD = ":is(textarea, input:not([type=checkbox], [type=radio])):focus:not([readonly])";

const callbacks = {
  /**
   * Skip subtrees that have not changed. `isEqualNode` does not compare the values of form fields.
   * @param {Element} current
   * @param {Node} wanted
   */
  beforeNodeMorphed: (current, wanted) =>
    !current.isEqualNode(wanted) || Boolean(current.matches?.(FIELDS) || current.querySelector?.(FIELDS)),

  /**
   * Keep the attributes that the visitor or the browser sets, which Python does not know about.
   * @param {string} name
   * @param {Element} element
   */
  beforeAttributeUpdated: (name, element) =>
    !(
      (name === "value" && element.matches(FOCUSED_TEXT_FIELD)) ||
      (name === "open" && element.matches("details")) ||
      (name === "style" && element.matches("[popover]"))
    ),
};

/**
 * Make the children of `region` match `html`. An element whose `id` or `data-key` changes is replaced, not updated.
 * @param {Element} region
 * @param {string} html
 */
export function morph(region, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const keyed of template.content.querySelectorAll("[data-key]:not([id])")) {
    keyed.id = `${region.id}:${keyed.getAttribute("data-key")}`;
  }
  Idiomorph.morph(region, [...template.content.childNodes], { morphStyle: "innerHTML", callbacks });
}

/**
 * Make the focused text field show the text in a region's new HTML, which `morph` leaves to the visitor's typing.
 * @param {string} html
 */
export function refreshFocusedField(html) {
  const field = /** @type {HTMLInputElement | null} */ (document.querySelector(FOCUSED_TEXT_FIELD));
  if (!field?.id) return;
  const template = document.createElement("template");
  template.innerHTML = html;
  const wanted = /** @type {HTMLInputElement | null} */ (template.content.getElementById(field.id));
  if (wanted && field.value !== wanted.value) field.value = wanted.value;
}
