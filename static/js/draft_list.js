// The Drafts menu.

import { toast } from "./controls.js";
import { $ } from "./dom.js";

/** @param {import("./drafts.js").Draft} draft */
export const titleOf = (draft) => draft.scenario.title || draft.name;

/**
 * Fill the menu.
 * @param {import("./sync.js").Sync} sync
 * @param {{restore: (id: string) => void, onChange: () => void}} handlers
 */
export function listDrafts(sync, handlers) {
  const template = /** @type {HTMLTemplateElement} */ ($("#draft-row"));
  function refresh() {
    listDrafts(sync, handlers);
    handlers.onChange();
  }
  const rows = sync.list().map((draft) => {
    const row = document.importNode(template.content, true);
    const [open, discard] = row.querySelectorAll("button");
    const title = titleOf(draft) || "Untitled";
    const time = new Date(draft.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const when = draft.id === sync.current?.id ? "open now" : time;
    open.children[0].textContent = title;
    open.children[1].textContent = sync.unstored.has(draft) ? `not stored · ${when}` : when;
    open.onclick = () => {
      $("#drafts").hidePopover();
      handlers.restore(draft.id);
    };
    discard.ariaLabel = `Discard ${title}`;
    discard.onclick = () => {
      const bringBack = sync.discard(draft);
      refresh();
      function undo() {
        bringBack();
        refresh();
      }
      toast(`Discarded ${title}.`, { action: ["Undo", undo] });
    };
    return row;
  });
  $("#draft-list").replaceChildren(...rows);
}
