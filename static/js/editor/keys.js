// Key bindings. Tab indents, but never traps the keyboard.

import {
  acceptCompletion,
  defaultKeymap,
  EditorView,
  indentLess,
  indentMore,
  keymap,
  searchKeymap,
} from "../../vendor/codemirror.js";

/**
 * Someone who tabs into the editor can tab straight on. Tab indents once they have clicked or pressed another key
 * there. After Escape, it leaves again.
 */
const tabPassesThrough = EditorView.domEventObservers({
  blur: (_, view) => view.setTabFocusMode(true),
  mousedown: (_, view) => view.setTabFocusMode(false),
  keydown({ key }, view) {
    if (key === "Escape") view.setTabFocusMode(true);
    else if (key !== "Tab" && key !== "Shift") view.setTabFocusMode(false);
  },
});

export const keys = [
  tabPassesThrough,
  keymap.of([
    { key: "Tab", run: (view) => acceptCompletion(view) || indentMore(view), shift: indentLess },
    ...searchKeymap,
    ...defaultKeymap,
  ]),
];
