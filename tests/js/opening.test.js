// Reading the files that a visitor has opened.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fromInput, readAll } from "../../static/js/opening.js";

const LIMITS = { files: 5, bytes: 60, fileBytes: 40 };

const inFolder = (files) =>
  fromInput(
    Object.entries(files).map(([path, content]) =>
      Object.assign(new File([content], "_"), { webkitRelativePath: path }),
    ),
  );

test("a folder gives its manifests by path, in any of the usual encodings", async () => {
  const picked = inFolder({
    ".repo/.retry-playground.yaml": "a",
    ".repo/x/B.YML": "\ufeffé\r\n",
    ".repo/c.json": Buffer.from("\ufeffé", "utf16le"),
    ".repo/.git/d.yaml": "d",
    ".repo/node_modules/e.json": "e",
    ".repo/README.md": "f",
  });
  const texts = { ".retry-playground.yaml": "a", "x/B.YML": "é\r\n", "c.json": "é" };
  assert.deepEqual(await readAll(picked, LIMITS), { name: ".repo", texts, skipped: {} });
});

test("a file that is binary, not UTF-8 or too large is left out with its reason", async () => {
  const files = { "r/a.yaml": "\0", "r/b.yaml": Buffer.from("é", "latin1"), "r/c.yaml": "c".repeat(99) };
  const { texts, skipped } = await readAll(inFolder(files), LIMITS);
  assert.deepEqual(texts, {});
  assert.match(Object.values(skipped).join("\n"), /not a text file.*\n.*not in UTF-8.*\n.*limit for one file/);
});

test("an empty folder, too many files and too much text are refused", async () => {
  const many = (count, text) => inFolder(Object.fromEntries(Array.from(Array(count), (_, n) => [`r/${n}.yaml`, text])));
  await assert.rejects(readAll(many(0, ""), LIMITS), /no YAML or JSON/);
  await assert.rejects(readAll(many(6, ""), LIMITS), /at most 5 YAML/);
  await assert.rejects(readAll(many(2, "a".repeat(31)), LIMITS), /of text/);
});
