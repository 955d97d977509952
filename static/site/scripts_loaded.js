/** Resolves once Bokeh's and Panel's scripts have run. They are deferred, so that the page shows before they load. */
export const scriptsLoaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
