// Turns clicks, changes, keys and drags on elements with `data-action` into messages for the view that drew them.

const TYPING_PAUSE = 200;
const TEXT = "textarea, input:not([type=checkbox], [type=radio])";
const FIELD = "input, select, textarea";

export function listen(send) {
  const act = (element, [action, args], more = {}) =>
    send(element.closest("[data-view]").dataset.view, action, { ...args, ...more });
  const actionOf = (element) => JSON.parse(element.dataset.action);
  const submit = (field) =>
    act(field, actionOf(field), { value: field.type === "checkbox" ? field.checked : field.value.toWellFormed() });

  document.addEventListener("click", ({ target }) => {
    const element = target.closest(`[data-action], a, summary, ${FIELD}`);
    if (element?.dataset.action && !element.matches(FIELD)) {
      act(element, actionOf(element));
      element.closest(".menu")?.hidePopover();
    }
    for (const card of document.querySelectorAll("[data-dismiss]")) {
      if (!card.closest("[data-view]").contains(target)) act(card, JSON.parse(card.dataset.dismiss));
    }
  });

  // Text is sent as it is typed, unless the field is marked `data-on-enter`.
  const timers = new Map();
  const sendTyped = (field) => {
    clearTimeout(timers.get(field));
    if (timers.delete(field) && field.isConnected) submit(field);
  };
  document.addEventListener("input", ({ target }) => {
    if (!target.dataset.action || !target.matches(TEXT) || "onEnter" in target.dataset) return;
    clearTimeout(timers.get(target));
    timers.set(target, setTimeout(sendTyped, TYPING_PAUSE, target));
  });
  document.addEventListener("change", ({ target }) => {
    if (!target.dataset.action) return;
    if (target.matches(TEXT) && !("onEnter" in target.dataset)) sendTyped(target);
    else submit(target);
  });

  document.addEventListener("keydown", (event) => {
    const { target } = event;
    const key = (event.altKey ? "Alt+" : "") + (event.shiftKey ? "Shift+" : "") + event.key;
    for (let owner = target.closest("[data-keys]"); owner; owner = owner.parentElement.closest("[data-keys]")) {
      const action = JSON.parse(owner.dataset.keys)[key];
      if (!action) continue;
      event.preventDefault();
      sendTyped(target);
      return act(owner, action, target === owner && target.matches(TEXT) ? { value: target.value } : {});
    }
    if (target.role === "tab") stepThroughTabs(event);
  });

  let dragged = null;
  const dropTarget = (event) => dragged && event.target.closest?.("[data-drop]");
  document.addEventListener("dragstart", (event) => {
    dragged = event.target.closest?.("[data-drag]");
    if (dragged) event.dataTransfer.setData("text/plain", dragged.textContent.trim());
  });
  document.addEventListener("dragend", () => (dragged = null));
  document.addEventListener("dragover", (event) => dropTarget(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    const target = dropTarget(event);
    if (!target) return;
    event.preventDefault();
    act(target, JSON.parse(target.dataset.drop), JSON.parse(dragged.dataset.drag));
  });
}

function stepThroughTabs(event) {
  const tabs = [...event.target.parentElement.querySelectorAll("[role=tab]")];
  const here = tabs.indexOf(event.target);
  const there = { ArrowLeft: here - 1, ArrowRight: (here + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (there === undefined) return;
  event.preventDefault();
  tabs.at(there).focus();
  tabs.at(there).click();
}
