// Turns clicks, changes, keys and drags on elements with `data-action` into messages for the view that rendered them.

import { closest } from "./dom.js";

/** @typedef {(view: string, action: string, args?: object, options?: {once?: boolean}) => void} Send */
/** @typedef {[name: string, args: object]} Action */

const TYPING_PAUSE_MS = 200;
const TEXT_FIELD = "textarea, input:not([type=checkbox], [type=radio])";
const FIELD = "input, select, textarea";

/**
 * The JSON in one of an element's `data-` attributes.
 * @param {HTMLElement} element
 * @param {string} name
 */
const data = (element, name) => JSON.parse(element.dataset[name] ?? "null");

/** @param {Event} event */
const fieldOf = (event) => /** @type {HTMLInputElement} */ (event.target);

/**
 * @param {Send} send
 * @returns {() => boolean} sends any text that is waiting for a pause in the typing, and returns whether there was any
 */
export function listenForActions(send) {
  /**
   * @param {HTMLElement} element
   * @param {Action} action
   */
  function dispatch(element, [name, args], moreArgs = {}, once = false) {
    const view = element.closest("[data-view]")?.getAttribute("data-view");
    if (view) send(view, name, { ...args, ...moreArgs }, { once });
  }

  /** @param {HTMLInputElement} field */
  function submit(field) {
    const value = field.type === "checkbox" ? field.checked : field.value.toWellFormed();
    dispatch(field, data(field, "action"), { value });
  }

  // The second click of a double click does nothing, except on a button that is marked `data-repeat`.
  function ignoreSecondClick(/** @type {MouseEvent} */ event) {
    const element = closest(event, `button, [data-action], ${FIELD}`);
    if (event.detail < 2 || !element || element.matches(`[data-repeat], ${FIELD}`)) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", ignoreSecondClick, true);

  document.addEventListener("click", (event) => {
    const element = closest(event, `[data-action], a, summary, ${FIELD}`);
    if (element?.dataset.action && !element.matches(FIELD)) {
      dispatch(element, data(element, "action"), {}, !("repeat" in element.dataset));
      closest(event, ".menu")?.hidePopover();
    }
    for (const card of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-dismiss]"))) {
      if (card.closest("[data-view]") !== closest(event, "[data-view]")) dispatch(card, data(card, "dismiss"));
    }
  });

  // The browser closes a dialog by itself, as on Escape. `data-close` tells its view.
  function reportClose(/** @type {Event} */ event) {
    const dialog = closest(event, "dialog[data-close]:not([open])");
    if (dialog) dispatch(dialog, data(dialog, "close"));
  }
  document.addEventListener("close", reportClose, true);

  // Text is sent at each pause in the typing, unless the field is marked `data-on-enter`.
  /** @type {Map<HTMLInputElement, number>} */
  const typingTimers = new Map();
  /** @param {HTMLInputElement} field */
  const sendsWhileTyping = (field) => field.matches(TEXT_FIELD) && !("onEnter" in field.dataset);
  /** @param {HTMLInputElement} field */
  function flushTyping(field) {
    clearTimeout(typingTimers.get(field));
    if (typingTimers.delete(field) && field.isConnected) submit(field);
  }
  document.addEventListener("input", (event) => {
    const field = fieldOf(event);
    if (!field.dataset.action || !sendsWhileTyping(field)) return;
    clearTimeout(typingTimers.get(field));
    typingTimers.set(field, window.setTimeout(flushTyping, TYPING_PAUSE_MS, field));
  });
  document.addEventListener("change", (event) => {
    const field = fieldOf(event);
    if (!field.dataset.action) return;
    if (sendsWhileTyping(field)) flushTyping(field);
    else submit(field);
  });

  // `data-keys` maps keys to actions. The innermost element that has one for the key gets it.
  document.addEventListener("keydown", (event) => {
    const target = fieldOf(event);
    const key = (event.altKey ? "Alt+" : "") + (event.shiftKey ? "Shift+" : "") + event.key;
    for (let owner = /** @type {HTMLElement | null} */ (target); owner; owner = owner.parentElement) {
      const action = data(owner, "keys")?.[key];
      if (!action) continue;
      event.preventDefault();
      flushTyping(target);
      return dispatch(
        owner,
        action,
        target === owner && target.matches(TEXT_FIELD) ? { value: target.value } : {},
        true,
      );
    }
    if (target.role === "tab") moveBetweenTabs(event, target);
  });

  /** @type {HTMLElement | null} */
  let dragged = null;
  document.addEventListener("dragstart", (event) => {
    dragged = closest(event, "[data-drag]");
    if (dragged) event.dataTransfer?.setData("text/plain", dragged.textContent.trim());
  });
  document.addEventListener("dragend", () => {
    dragged = null;
  });
  document.addEventListener("dragover", (event) => {
    if (dragged && closest(event, "[data-drop]")) event.preventDefault();
  });
  document.addEventListener("drop", (event) => {
    const target = closest(event, "[data-drop]");
    if (!dragged || !target) return;
    event.preventDefault();
    dispatch(target, data(target, "drop"), data(dragged, "drag"));
  });

  return () => {
    const fields = [...typingTimers.keys()];
    fields.forEach(flushTyping);
    return fields.length > 0;
  };
}

/**
 * The arrow, Home and End keys of a tab list.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} tab
 */
function moveBetweenTabs(event, tab) {
  const tabs = /** @type {HTMLElement[]} */ ([...(tab.parentElement?.querySelectorAll("[role=tab]") ?? [])]);
  const current = tabs.indexOf(tab);
  const wanted = { ArrowLeft: current - 1, ArrowRight: (current + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (wanted === undefined) return;
  event.preventDefault();
  tabs.at(wanted)?.focus();
  tabs.at(wanted)?.click();
}
