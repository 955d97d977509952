// The dividers between the panes. Each sets one size, as a percentage of the window, which the browser remembers.

import { $ } from "./dom.js";
import { orNull } from "./drafts.js";

const KEY_PREFIX = "retry-playground:pane:";
const KEY_STEP = 2;

/**
 * @typedef {object} Pane
 * @property {string} selector
 * @property {1 | -1} side 1 if it lies before its divider, and -1 if after
 * @property {number} min
 * @property {number} max
 */

/** @type {Record<string, Pane>} By the divider's `data-pane`. page.css reads each size from `--NAME-size`. */
const PANES = {
  editor: { selector: ".column", side: 1, min: 25, max: 65 },
  failures: { selector: "#failures", side: -1, min: 8, max: 60 },
  plot: { selector: ".plot", side: 1, min: 12, max: 60 },
};

/**
 * Let the pointer and the arrow keys move a divider. Enter or a double click puts it back.
 * @param {HTMLElement} divider
 */
export function enableDivider(divider) {
  const name = divider.dataset.pane ?? "";
  const { selector, side, min, max } = PANES[name];
  const [pane, { style }, key] = [$(selector), document.documentElement, KEY_PREFIX + name];
  const isVertical = divider.ariaOrientation === "vertical";

  /** @type {(x: number, y: number) => number} */
  const percentOfWindow = (x, y) => 100 * (isVertical ? x / innerWidth : y / innerHeight);
  const size = () => percentOfWindow(pane.offsetWidth, pane.offsetHeight);
  /** @param {PointerEvent} event */
  const position = (event) => side * percentOfWindow(event.clientX, event.clientY);

  /** @param {number} percent */
  function resize(percent) {
    const clamped = Math.max(min, Math.min(percent, max)).toFixed(1);
    style.setProperty(`--${name}-size`, `${clamped}${isVertical ? "vw" : "vh"}`);
    orNull(() => localStorage.setItem(key, clamped));
  }

  function reset() {
    style.removeProperty(`--${name}-size`);
    orNull(() => localStorage.removeItem(key));
  }

  let offset = 0;
  divider.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
    offset = size() - position(event);
  });
  divider.addEventListener("pointermove", (event) => {
    if (divider.hasPointerCapture(event.pointerId)) resize(offset + position(event));
  });
  divider.addEventListener("dblclick", reset);
  divider.addEventListener("keydown", (event) => {
    const [back, forth] = isVertical ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
    const direction = { [back]: -1, [forth]: 1 }[event.key];
    if (direction) resize(size() + side * direction * KEY_STEP);
    else if (event.key === "Enter") reset();
    else return;
    event.preventDefault();
  });
  new ResizeObserver(() => divider.setAttribute("aria-valuenow", size().toFixed())).observe(pane);

  const stored = Number(orNull(() => localStorage.getItem(key)));
  if (stored) resize(stored);
}
