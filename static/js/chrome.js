// The small things around the views: messages, menus, the clipboard, downloads and the divider.

const TOAST_SECONDS = 7;
const $ = (selector) => document.querySelector(selector);

let toastTimer = null;

/** A passing message. An error stays until it is dismissed; `action` is [label, function]. */
export function toast(text, { error = false, action = null } = {}) {
  const [box, button] = [$("#toast"), $("#toast-action")];
  clearTimeout(toastTimer);
  box.hidden = false;
  box.classList.toggle("bad", error);
  $("#toast-text").textContent = text;
  button.hidden = !action;
  button.textContent = action?.[0] ?? "";
  button.onclick = () => {
    hideToast();
    action[1]();
  };
  if (!error) toastTimer = setTimeout(hideToast, TOAST_SECONDS * 1000);
}

export function hideToast() {
  $("#toast").hidden = true;
}

/** Returns whether the browser allowed it. It does not on plain HTTP to another machine. */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Hang each popover under the button that opens it. */
export function placePopovers() {
  const place = ({ target, newState }) => {
    if (newState !== "open" || !target.matches(".popover")) return;
    const button = $(`[popovertarget="${target.id}"]`).getBoundingClientRect();
    const width = parseFloat(getComputedStyle(target).width);
    const left = Math.max(8, Math.min(button.left, document.documentElement.clientWidth - width - 8));
    const top = button.bottom + 6;
    Object.assign(target.style, { left: `${left}px`, top: `${top}px`, maxHeight: `${innerHeight - top - 12}px` });
  };
  document.addEventListener("beforetoggle", place, true);
}

export function dragDivider(divider) {
  const move = (percent) => {
    const share = Math.round(Math.max(25, Math.min(percent, 65)) * 10) / 10;
    divider.parentElement.style.setProperty("--split", `${share}%`);
    divider.ariaValueNow = share;
  };
  divider.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  });
  divider.addEventListener("pointermove", (event) => {
    if (divider.hasPointerCapture(event.pointerId)) move((100 * event.clientX) / innerWidth);
  });
  divider.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -2, ArrowRight: 2 }[key];
    if (step) move(Number(divider.ariaValueNow) + step);
  });
}
