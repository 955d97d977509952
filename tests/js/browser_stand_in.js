// static/js/sync.js with no page around it, driven by tests/app/test_no_lost_work.py.
// Each line of input is a command as JSON, and each line of output is the browser's state after it.

import { createInterface } from "node:readline";
import * as drafts from "../../static/js/drafts.js";
import { Sync } from "../../static/js/sync.js";
import { emptyStorages } from "./storage.js";

let sync;
let text = "";
let file = null;
const sent = [];
const saidToBeKept = [];

const commands = {
  newVisitor: emptyStorages,
  load(link) {
    text = "";
    sync = new Sync({
      transmit: (message) => sent.push(JSON.parse(message)),
      showText(...shown) {
        [text, file] = shown;
      },
      onLeave: (draft, isStored) => isStored && saidToBeKept.push([draft.scenario, drafts.all()]),
      onChange() {},
    });
    sync.start(link);
  },
  edit(edited, pasted) {
    text = edited;
    sync.edit(text, { pasted, typing: !pasted });
  },
  send: (view, action, args, once) => sync.send(view, action, args, { once }),
  receive: (update) => sync.receive(update),
  restore: (index) => sync.restore(sync.list()[index].id),
  discard: (index) => sync.discard(sync.list()[index]),
  limitStorage: (capacity) => localStorage.limit(capacity ?? Infinity),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...args] = JSON.parse(line);
  commands[name](...args);
  const state = { text, file, current: sync?.current, stored: drafts.all(), unstored: [...(sync?.unstored ?? [])] };
  console.log(JSON.stringify({ ...state, sent: sent.splice(0), saidToBeKept: saidToBeKept.splice(0) }));
}
