// Drafts, through the class that stores them. tests/app/test_no_lost_work.py runs the same code against Python.

import assert from "node:assert/strict";
import { beforeEach, mock, test } from "node:test";
import * as drafts from "../../static/js/drafts.js";
import { Sync } from "../../static/js/sync.js";
import { defineStorage, emptyStorages } from "./storage.js";

class Tab {
  sent = [];
  left = [];
  text = "";
  #edits = 0;
  #revision = 0;
  sync = new Sync({
    transmit: (message) => this.sent.push(JSON.parse(message)),
    showText: (text) => Object.assign(this, { text }),
    onLeave: (draft, isStored) => this.left.push([draft.scenario.manifest, isStored]),
    onChange() {},
  });

  /** Python's message for an opened scenario, which can be delivered later. */
  opening({ manifest, ...settings }, key = `opened-${this.#revision}`) {
    const step = {
      key,
      settings,
      file: null,
      text: manifest,
      opened: true,
      revision: ++this.#revision,
      edits: this.#edits,
    };
    return () => this.sync.receive({ ack: this.sync.sent, steps: [step] });
  }
  open(scenario, key) {
    this.opening(scenario, key)();
    return this;
  }
  restoring(draft) {
    this.sync.restore(draft.id);
    const { scenario, key } = this.sent.at(-1).args;
    return this.opening(scenario, key);
  }
  type(text, pasted = false) {
    this.#edits++;
    this.text = text;
    this.sync.edit(text, { pasted, typing: !pasted });
    return this;
  }
}

const typed = (text) => new Tab().open({ manifest: "" }).type(text);
const savedTexts = () => drafts.all().map((draft) => draft.scenario.manifest);

let now = 0;
mock.method(Date, "now", () => ++now);
beforeEach(emptyStorages);

test("an unedited scenario survives a reload but is not listed", () => {
  new Tab().open({ manifest: "lesson" });
  assert.equal(drafts.ofThisTab().scenario.manifest, "lesson");
  assert.deepEqual(savedTexts(), []);
});

test("edits update one draft, and keep the fields that only Python knows", () => {
  new Tab()
    .open({ manifest: "a", future: [1] })
    .type("ab")
    .type("abc");
  assert.deepEqual(
    drafts.all().map((draft) => draft.scenario),
    [{ manifest: "abc", future: [1] }],
  );
});

test("replacing, deleting most of or emptying the text leaves the old draft", () => {
  const long = "x".repeat(200);
  typed("old").type(long, true).type("x").type(" \n").type("y");
  assert.deepEqual(savedTexts(), ["y", "x", long, "old"]);
});

test("two tabs that edit one draft each keep their text", () => {
  const [first, second] = [typed("shared"), new Tab()];
  second.restoring(drafts.all()[0])();
  second.type("second tab");
  first.type("first").type("first tab");
  assert.deepEqual(savedTexts(), ["first tab", "second tab"]);
});

test("a second tab that only shows a draft does not split it", () => {
  const first = typed("shared");
  new Tab().restoring(drafts.all()[0])();
  first.type("changed");
  assert.deepEqual(savedTexts(), ["changed"]);
});

test("choosing one draft and then another before the first appears changes neither", () => {
  typed("A");
  typed("B");
  const tab = new Tab();
  for (const deliver of drafts.all().map((draft) => tab.restoring(draft))) deliver();
  assert.deepEqual([tab.text, savedTexts()], ["A", ["B", "A"]]);
});

test("a text that arrives after more typing does not replace it", () => {
  const tab = typed("mine");
  const deliver = tab.opening({ manifest: "late" });
  tab.type("mine too");
  deliver();
  assert.deepEqual([tab.text, savedTexts()], ["mine too", ["mine too"]]);
});

test("a discarded draft is not said to be kept, and can be brought back", () => {
  const tab = typed("text");
  const bringBack = tab.sync.discard(drafts.all()[0]);
  tab.open({ manifest: "other" });
  assert.deepEqual([savedTexts(), tab.left], [[], []]);
  assert.ok(bringBack());
  assert.deepEqual(savedTexts(), ["text"]);
});

test("no number of drafts pushes one out", () => {
  for (let index = 0; index < 60; index++) typed(`draft ${index}`);
  assert.equal(savedTexts().length, 60);
});

test("full storage is reported, and a discard makes room", () => {
  localStorage.limit(600);
  typed("o".repeat(300));
  const tab = typed("n".repeat(300)).open({ manifest: "other" });
  assert.deepEqual(tab.left, [["n".repeat(300), false]]);
  assert.equal(tab.sync.list().length, 2);
  tab.sync.discard(drafts.all()[0]);
  assert.deepEqual([savedTexts(), tab.sync.unstored.size], [["n".repeat(300)], 0]);
});

test("a reload never shows an older text when the tab's storage is full", () => {
  sessionStorage.limit(200);
  typed("fits").type("x".repeat(300));
  assert.equal(drafts.ofThisTab(), null);
});

test("forbidden storage is reported, and throws nothing", () => {
  for (const name of ["localStorage", "sessionStorage"]) {
    defineStorage(name, () => {
      throw new DOMException("Denied", "SecurityError");
    });
  }
  assert.equal(typed("text").sync.unstored.size, 1);
  assert.deepEqual([drafts.ofThisTab(), drafts.all()], [null, []]);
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
  const tab = new Tab();
  tab.sync.start("");
  tab.open(tab.sent[0].args.own, "own").type("older");
  assert.deepEqual(savedTexts(), ["older"]);
});

test("a click that Python has not answered is not sent again", () => {
  const { sync, sent } = new Tab();
  const click = () => sync.send("compare", "remove", { place: 0 }, { once: true });
  click();
  click();
  sync.receive({ ack: 1, steps: [] });
  click();
  assert.equal(sent.length, 2);
});
