// The light and dark themes. Their colours are in page.css. The plot is a canvas, so they are copied into its models.

import { setLocally } from "./panel_compat.js";

const STORAGE_KEY = "retry-playground:theme";
const root = document.documentElement;

export function toggleTheme() {
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  try {
    localStorage.setItem(STORAGE_KEY, root.dataset.theme);
  } catch {
    // With storage forbidden, the choice lasts until the page is closed.
  }
}

/**
 * Give the plot the current theme's colours. A model's first tag maps its properties to CSS variables.
 * @param {import("./panel_compat.js").BokehModel} plot
 */
export function colourPlot(plot) {
  const style = getComputedStyle(root);
  /** @param {string} variable */
  const read = (variable) => style.getPropertyValue(variable).trim();
  for (const model of plot.references()) {
    for (const [property, variable] of model.tags[0] ?? []) {
      setLocally(model, property, Array.isArray(variable) ? variable.map(read) : read(variable));
    }
  }
}
