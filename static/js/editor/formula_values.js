// The values of each formula, shown at the end of its line. After an edit they are dimmed until new ones arrive.

import { Decoration, EditorView, StateEffect, StateField, WidgetType } from "../../vendor/codemirror.js";
import { lineOf } from "./text.js";

/** @typedef {{line: number, text: string}} Values */

/** @type {ReturnType<typeof StateEffect.define<Values[]>>} */
export const setValues = StateEffect.define();

class ValuesWidget extends WidgetType {
  /** @param {string} text */
  constructor(text) {
    super();
    this.text = text;
  }

  /** @param {ValuesWidget} other */
  eq(other) {
    return other.text === this.text;
  }

  toDOM() {
    // The text is drawn by CSS, so that it is neither copied nor read out as part of the manifest.
    const element = Object.assign(document.createElement("span"), { className: "formula-values", ariaHidden: "true" });
    element.dataset.values = this.text;
    return element;
  }

  ignoreEvent() {
    return false;
  }
}

export const formulaValues = StateField.define({
  create: () => ({ widgets: Decoration.none, isStale: false }),
  update(old, { effects, changes, docChanged, newDoc }) {
    const values = effects.find((effect) => effect.is(setValues))?.value;
    if (!values) return docChanged ? { widgets: old.widgets.map(changes), isStale: true } : old;
    const widgets = values.map(({ line, text }) =>
      Decoration.widget({ widget: new ValuesWidget(text), side: 1 }).range(lineOf(newDoc, line).to),
    );
    return { widgets: Decoration.set(widgets, true), isStale: false };
  },
  provide: (field) => [
    EditorView.decorations.from(field, ({ widgets }) => widgets),
    EditorView.editorAttributes.from(field, ({ isStale }) => ({ class: isStale ? "values-stale" : "" })),
  ],
});
