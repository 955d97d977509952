// Something to read while Python starts: the opening scenario's run, as it was drawn when the site was exported.

import * as drafts from "../js/drafts.js";
import { patch } from "../js/patch.js";
import { colourPlot } from "../js/theme.js";
import { drawDocument, readDocument } from "./documents.js";

const CONTROLS = ":is(.top, .workspace) :is(button, input, select, textarea):not([data-button=theme])";

/** Shows it to a newcomer only, since it is not the run of anybody's link or draft. Returns what takes it away. */
export function showPreview() {
  const undo = [];
  let shown = !location.hash && !drafts.thisTab() && !drafts.all().length;

  function add(parent, tag) {
    const element = document.querySelector(parent).appendChild(document.createElement(tag));
    element.className = "preview";
    undo.push(() => element.remove());
    return element;
  }

  async function drawPlot(json) {
    const doc = await readDocument(json);
    colourPlot(doc.roots()[0]);
    const [view] = (await drawDocument(doc, [add(".plot", "div")])).roots;
    undo.push(() => {
      view.remove();
      Bokeh.documents.splice(Bokeh.documents.indexOf(doc), 1);
    });
    if (!shown) remove();
  }

  function remove() {
    shown = false;
    for (const step of undo.splice(0)) step();
  }

  if (shown) {
    const { regions, manifest, plot } = JSON.parse(document.getElementById("preview").textContent);
    for (const [id, html] of Object.entries(regions)) {
      const region = document.getElementById(id);
      const empty = region.innerHTML;
      patch(region, html);
      undo.push(() => document.body.dataset.state === "loading" && patch(region, empty));
    }
    Object.assign(add(".editor", "pre"), { textContent: manifest, tabIndex: 0 });
    drawPlot(plot);
  }
  const controls = document.querySelectorAll(CONTROLS);
  for (const control of controls) control.inert = true;
  addEventListener("hashchange", remove, { once: true });

  return () => {
    remove();
    for (const control of controls) control.inert = false;
  };
}
