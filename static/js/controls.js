// The controls that need no Python: toasts, popovers, the clipboard and downloads.

import { $ } from "./dom.js";

const TOAST_SECONDS = 7;

let toastTimer = 0;

/**
 * Show a short message, with an optional button. An error stays until it is dismissed.
 * With `untilChange` it is hidden when the scenario changes.
 * @param {string} text
 * @param {{error?: boolean, action?: [label: string, run: () => void] | null, untilChange?: boolean}} options
 */
export function toast(text, { error = false, action = null, untilChange = false } = {}) {
  const [box, button] = [$("#toast"), $("#toast-action")];
  clearTimeout(toastTimer);
  box.hidden = false;
  box.classList.toggle("bad", error);
  box.toggleAttribute("data-until-change", untilChange);
  $("#toast-text").textContent = text;
  button.hidden = !action;
  button.textContent = action?.[0] ?? "";
  button.onclick = () => {
    hideToast();
    action?.[1]();
  };
  if (!error) toastTimer = window.setTimeout(hideToast, TOAST_SECONDS * 1000);
}

export function hideToast() {
  $("#toast").hidden = true;
}

/**
 * Copy text to the clipboard. Returns whether the browser allowed it: it does not on plain HTTP to another machine.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Position each popover under the button that opens it. */
export function positionPopovers() {
  /** @param {ToggleEvent} event */
  function position({ target, newState }) {
    if (newState !== "open" || !(target instanceof HTMLElement) || !target.matches(".popover")) return;
    const button = $(`[popovertarget="${target.id}"]`).getBoundingClientRect();
    const width = parseFloat(getComputedStyle(target).width);
    const left = Math.max(8, Math.min(button.left, document.documentElement.clientWidth - width - 8));
    const top = button.bottom + 6;
    Object.assign(target.style, { left: `${left}px`, top: `${top}px`, maxHeight: `${innerHeight - top - 12}px` });
  }
  document.addEventListener("beforetoggle", position, true);
}
