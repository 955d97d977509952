import assert from "node:assert/strict";
import { beforeEach, mock, test } from "node:test";
import * as drafts from "../../static/js/drafts.js";

/** As in a browser, the stored keys are the object's own properties. */
class FakeStorage {
  #capacity;
  constructor(capacity = Infinity) {
    this.#capacity = capacity;
  }
  getItem(key) {
    return this[key] ?? null;
  }
  setItem(key, value) {
    if (value.length > this.#capacity) throw new DOMException("Full", "QuotaExceededError");
    this[key] = value;
  }
  removeItem(key) {
    delete this[key];
  }
}

const useStorage = (name, get) => Object.defineProperty(globalThis, name, { get, configurable: true });
const use = (name, storage) => useStorage(name, () => storage);
const savedTexts = () => drafts.all().map((draft) => draft.scenario.manifest);

function edit(draft, manifest, replacedAll = false) {
  const edited = drafts.withManifest(draft, manifest, replacedAll);
  assert.ok(drafts.store(edited));
  return edited;
}
const typed = (manifest) => edit(drafts.create({ manifest: "" }), manifest);

let now = 0;
mock.method(Date, "now", () => ++now);
beforeEach(() => {
  use("localStorage", new FakeStorage());
  use("sessionStorage", new FakeStorage());
});

test("an unedited scenario survives a reload but is not listed", () => {
  drafts.store(drafts.create({ manifest: "lesson" }));
  assert.equal(drafts.ofThisTab().scenario.manifest, "lesson");
  assert.deepEqual(savedTexts(), []);
});

test("edits update one draft, and keep the rest of the scenario", () => {
  edit(edit(drafts.create({ manifest: "a", title: "Mine" }), "ab"), "abc");
  assert.deepEqual(
    drafts.all().map((draft) => draft.scenario),
    [{ manifest: "abc", title: "Mine" }],
  );
});

test("replacing all of the text leaves the old draft", () => {
  edit(typed("old"), "new", true);
  assert.deepEqual(savedTexts(), ["new", "old"]);
});

test("deleting most of the text leaves the old draft", () => {
  const long = "x".repeat(200);
  edit(typed(long), "x");
  assert.deepEqual(savedTexts(), ["x", long]);
});

test("a blank editor does not overwrite the saved text", () => {
  edit(typed("short"), " \n");
  assert.deepEqual(savedTexts(), ["short"]);
});

test("two tabs that edit one draft each keep their text", () => {
  const first = typed("shared");
  const second = drafts.create(first.scenario, drafts.all()[0]);
  edit(second, "second tab");
  edit(edit(first, "first"), "first tab");
  assert.deepEqual(savedTexts(), ["first tab", "second tab"]);
});

test("a second tab that only shows a draft does not split it", () => {
  const first = typed("shared");
  drafts.store({ ...drafts.create(first.scenario, drafts.all()[0]), edited: true });
  edit(first, "changed");
  assert.deepEqual(savedTexts(), ["changed"]);
});

test("a discarded draft can be saved again", () => {
  const draft = typed("text");
  drafts.remove(draft.id);
  assert.deepEqual(savedTexts(), []);
  drafts.save(draft);
  assert.deepEqual(savedTexts(), ["text"]);
});

test("the thirty newest drafts are kept", () => {
  const texts = Array.from({ length: 35 }, (_, index) => `draft ${index}`);
  for (const text of texts) typed(text);
  drafts.create({ manifest: "" });
  assert.deepEqual(savedTexts(), texts.slice(5).reverse());
});

test("full storage is reported, and the last text that fitted stays", () => {
  use("localStorage", new FakeStorage(500));
  const tooLong = drafts.withManifest(typed("fits"), "x".repeat(600), false);
  assert.equal(drafts.store(tooLong), false);
  assert.deepEqual(savedTexts(), ["fits"]);
  assert.equal(drafts.ofThisTab().scenario.manifest.length, 600);
});

test("forbidden storage is reported, and throws nothing", () => {
  for (const name of ["localStorage", "sessionStorage"]) {
    useStorage(name, () => {
      throw new DOMException("Denied", "SecurityError");
    });
  }
  assert.equal(drafts.store(drafts.create({ manifest: "text" })), false);
  assert.equal(drafts.ofThisTab(), null);
  assert.deepEqual(drafts.all(), []);
});

test("damaged and foreign entries are skipped", () => {
  typed("mine");
  localStorage.setItem("retry-playground:draft:damaged", "{");
  localStorage.setItem("retry-playground:draft:empty", "{}");
  localStorage.setItem("other", JSON.stringify({ scenario: { manifest: "theirs" } }));
  assert.deepEqual(savedTexts(), ["mine"]);
});

test("a draft stored by version 0.1.0 is listed and can be continued", () => {
  const stored = `{"id":"k1-a","version":"k1-b","name":"etl","time":1,"edited":true,"scenario":{"scenario":1,"manifest":"old"}}`;
  localStorage.setItem("retry-playground:draft:k1-a", stored);
  sessionStorage.setItem("retry-playground:current", stored);
  assert.deepEqual(drafts.all(), [JSON.parse(stored)]);
  edit(drafts.ofThisTab(), "older");
  assert.deepEqual(savedTexts(), ["older"]);
});
