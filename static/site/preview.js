// The preview shown while Python starts: the opening scenario's run, rendered when the site was exported.

import { $ } from "../js/dom.js";
import * as drafts from "../js/drafts.js";
import { morph } from "../js/morph.js";
import { documentFromJson, renderDocument } from "../js/panel_compat.js";
import { colourPlot } from "../js/theme.js";
import { scriptsLoaded } from "./scripts_loaded.js";

const CONTROLS = ":is(.top, .workspace) :is(button, input, select, textarea):not([data-button=theme])";

/**
 * Disable the controls, and show the preview unless the visitor has a link or a draft, which it would not match.
 * Returns the function that undoes both.
 */
export function showPreview() {
  /** @type {(() => unknown)[]} */
  const cleanups = [];
  let isShown = !location.hash && !drafts.ofThisTab() && !drafts.all().length;

  /** @type {(parent: string, tag: string) => HTMLElement} */
  function add(parent, tag) {
    const element = $(parent).appendChild(document.createElement(tag));
    element.className = "preview";
    cleanups.push(() => element.remove());
    return element;
  }

  /** @param {object} json */
  async function renderPlot(json) {
    await scriptsLoaded;
    const doc = documentFromJson(json);
    colourPlot(doc.roots()[0]);
    const [view] = await renderDocument(doc, [add(".plot", "div")]);
    cleanups.push(() => view.remove());
    if (!isShown) remove();
  }

  function remove() {
    isShown = false;
    for (const cleanup of cleanups.splice(0)) cleanup();
  }

  if (isShown) {
    const { regions, manifest, plot } = JSON.parse($("#preview").textContent);
    for (const [id, html] of Object.entries(regions)) {
      const region = $(`#${id}`);
      const original = region.innerHTML;
      morph(region, html);
      cleanups.push(() => document.body.dataset.state === "loading" && morph(region, original));
    }
    Object.assign(add(".editor", "pre"), { textContent: manifest, tabIndex: 0 });
    renderPlot(plot);
  }
  const controls = document.querySelectorAll(CONTROLS);
  for (const control of controls) control.setAttribute("inert", "");
  addEventListener("hashchange", remove, { once: true });

  return () => {
    remove();
    for (const control of controls) control.removeAttribute("inert");
  };
}
