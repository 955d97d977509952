// Everything that the page uses of BokehJS and Panel beyond their documented interfaces.
// Each function names the test in tests/browser that fails if a new release changes what it relies on.

/** @typedef {any} BokehDocument BokehJS has no types on npm that match the copy that Python serves. */
/** @typedef {any} BokehModel */
/** @typedef {any} BokehView */

/** @returns {any} */
const bokeh = () => Reflect.get(window, "Bokeh");

/**
 * The document that a component's view belongs to. Tested by every browser test.
 * @param {BokehView} view
 * @returns {BokehDocument}
 */
export const documentOf = (view) => view.model.document;

/**
 * Set a property in the browser only. Tested by test_editing.py::test_the_plot_follows_the_theme.
 * @param {BokehModel} model
 * @param {string} property
 * @param {unknown} value
 */
export const setLocally = (model, property, value) => model.setv({ [property]: value }, { sync: false });

/**
 * Deserialise a document that came from no server. Tested by test_site.py.
 * @param {object} json
 * @returns {BokehDocument}
 */
export function documentFromJson(json) {
  if (!bokeh()?.Panel) throw new Error("The page's scripts did not load.");
  return bokeh().require("document").Document.from_json(json);
}

/**
 * Render each root of such a document in its element. Tested by test_site.py.
 * @param {BokehDocument} doc
 * @param {Element[]} elements
 * @returns {Promise<BokehView[]>}
 */
export const renderDocument = async (doc, elements) =>
  (await bokeh().embed.add_document_standalone(doc, document.body, elements)).roots;

/**
 * Exchange patches with a copy of the document elsewhere, as Bokeh's websocket client does. Tested by test_site.py.
 * @param {BokehDocument} doc
 * @param {(patch: string) => void} send receives each change that is made in the browser
 * @returns {(patch: object, buffers: unknown) => void} applies a patch from the other copy, without sending it back
 */
export function linkDocument(doc, send) {
  let applying = false;
  doc.on_change((/** @type {unknown} */ event) => applying || send(JSON.stringify(doc.create_json_patch([event]))));
  return (patch, buffers) => {
    applying = true;
    try {
      doc.apply_json_patch(patch, buffers);
    } finally {
      applying = false;
    }
  };
}
