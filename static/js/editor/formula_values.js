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

/**
 * Whether an edit replaces all of the line at a position of the old text.
 * @param {import("../../vendor/codemirror.js").Transaction} transaction
 * @param {number} position
 */
function replacesLine({ startState, changes }, position) {
  const line = startState.doc.lineAt(position);
  let isReplaced = false;
  changes.iterChangedRanges((from, to) => {
    isReplaced ||= from <= line.from && to >= line.to;
  });
  return isReplaced;
}

export const formulaValues = StateField.define({
  create: () => ({ widgets: Decoration.none, isStale: false }),
  update(old, transaction) {
    const { effects, changes, docChanged, newDoc } = transaction;
    const values = effects.find((effect) => effect.is(setValues))?.value;
    if (!values && !docChanged) return old;
    if (!values) {
      const kept = old.widgets.update({ filter: (position) => !replacesLine(transaction, position) });
      return { widgets: kept.map(changes), isStale: true };
    }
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
