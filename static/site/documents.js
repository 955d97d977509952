// Bokeh documents, with no Bokeh server.

/** Bokeh's scripts are deferred, so that the page shows before they have loaded. */
const scriptsLoaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

export async function readDocument(json) {
  await scriptsLoaded;
  if (!window.Bokeh?.Panel) throw new Error("The page's scripts did not load.");
  return Bokeh.require("document").Document.from_json(json);
}

/** `places` has an element for each of the document's roots. Resolves to the views. */
export const drawDocument = (doc, places) => Bokeh.embed.add_document_standalone(doc, document.body, places);
