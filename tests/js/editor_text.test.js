import assert from "node:assert/strict";
import { test } from "node:test";
import { difference, indentAfter } from "../../static/js/editor/text.js";

test("a difference covers only what changed", () => {
  assert.deepEqual(difference("limit: 2\nx", "limit: 44\nx"), { from: 7, to: 8, insert: "44" });
});

test("applying the difference gives the new text", () => {
  const texts = ["", "a", "aa", "aaa", "ab", "ba", "aba", "a\nb", "😀", "😁"];
  for (const before of texts) {
    for (const after of texts) {
      const { from, to, insert } = difference(before, after);
      assert.ok(from <= to);
      assert.equal(before.slice(0, from) + insert + before.slice(to), after);
    }
  }
});

test("a new line is indented to where the next key goes", () => {
  const expected = {
    "spec:": 2,
    "  limit: 2": 2,
    "  - name: a": 4,
    "  - - name: a": 6,
    "  patch: |-": 4,
    "# a:": 0,
    "   ": 3,
  };
  for (const [line, indent] of Object.entries(expected)) assert.equal(indentAfter(line), indent, line);
});
