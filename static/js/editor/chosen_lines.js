// The shading of the lines that belong to the chosen attempt, node or finding. The next edit removes it.

import { Decoration, EditorView, StateEffect, StateField } from "../../vendor/codemirror.js";
import { lineOf } from "./text.js";

/** @type {ReturnType<typeof StateEffect.define<{first: number, last: number}>>} */
export const chooseLines = StateEffect.define();

const shade = Decoration.line({ class: "line-chosen" });

export const chosenLines = StateField.define({
  create: () => Decoration.none,
  update(shaded, { effects, docChanged, newDoc }) {
    const chosen = effects.find((effect) => effect.is(chooseLines))?.value;
    if (!chosen) return docChanged ? Decoration.none : shaded;
    const lines = Array.from({ length: chosen.last - chosen.first + 1 }, (_, i) => lineOf(newDoc, chosen.first + i));
    return Decoration.set(lines.map(({ from }) => shade.range(from)));
  },
  provide: (field) => EditorView.decorations.from(field),
});
