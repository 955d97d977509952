// Light and dark. The colours live in page.css; the plot is a canvas, so they are copied into its models.

const KEY = "retry-playground:theme";
const root = document.documentElement;

export function toggleTheme() {
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  try {
    localStorage.setItem(KEY, root.dataset.theme);
  } catch {
    // With storage forbidden, the choice lasts until the page is closed.
  }
}

/** A model's first tag names, for each of its properties, the CSS variable or variables that give its value. */
export function colourPlot(plot) {
  const style = getComputedStyle(root);
  const read = (name) => (Array.isArray(name) ? name.map(read) : style.getPropertyValue(name).trim());
  for (const model of plot.references()) {
    for (const [property, variable] of model.tags[0] ?? []) model.setv({ [property]: read(variable) }, { sync: false });
  }
}
