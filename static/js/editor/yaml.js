// YAML support: colours, indentation, and wrapped lines that keep their indentation. The colours are in editor.css.

import {
  Decoration,
  EditorView,
  HighlightStyle,
  indentService,
  MatchDecorator,
  syntaxHighlighting,
  tags,
  ViewPlugin,
  yamlLanguage,
} from "../../vendor/codemirror.js";
import { indentAfter, indentWidth } from "./text.js";

/** @import { ViewUpdate } from "../../vendor/codemirror.js" */

const MAX_HANGING_INDENT = 24;

const colours = HighlightStyle.define([
  { tag: tags.propertyName, class: "code-key" },
  { tag: [tags.string, tags.content], class: "code-value" },
  { tag: [tags.punctuation, tags.meta, tags.special(tags.string)], class: "code-punctuation" },
  { tag: tags.comment, class: "code-comment" },
]);

/**
 * An extension that decorates the matches of a pattern in the visible lines.
 * @param {ConstructorParameters<typeof MatchDecorator>[0]} config
 */
function decorateMatches(config) {
  const matcher = new MatchDecorator(config);
  return ViewPlugin.define(
    (view) => ({
      decorations: matcher.createDeco(view),
      /** @param {ViewUpdate} update */
      update(update) {
        this.decorations = matcher.updateDeco(update, this.decorations);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}

const hangingIndent = decorateMatches({
  regexp: /^.+/g,
  decorate(add, from, _to, [line]) {
    const style = `--indent: ${Math.min(indentWidth(line) + 2, MAX_HANGING_INDENT)}ch`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

export const yaml = [
  yamlLanguage,
  syntaxHighlighting(colours),
  // The language's own indentation needs a valid document, which one that is being typed often is not.
  indentService.of((context, position) => indentAfter(context.lineAt(position, -1).text)),
  EditorView.lineWrapping,
  hangingIndent,
];
