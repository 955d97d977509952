// Makes an element's children match new HTML in place, so that focus, caret, scroll and open menus survive.

const FIELDS = "input, select, textarea";

const keyOf = (node) => node.id || node.dataset?.key || "";
const alike = (a, b) => a.nodeName === b.nodeName && keyOf(a) === keyOf(b);

/** Attributes that the visitor or the browser sets, and the server knows nothing of. */
const isLocal = (element, name) =>
  (name === "open" && element.localName === "details") || (name === "style" && element.hasAttribute("popover"));

export function patch(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  patchChildren(element, template.content);
}

function patchChildren(parent, wanted) {
  let current = parent.firstChild;
  for (const next of [...wanted.childNodes]) {
    let match = current;
    while (match && keyOf(next) && !alike(match, next)) match = match.nextSibling;
    if (!match || !alike(match, next)) {
      parent.insertBefore(next, current);
      continue;
    }
    while (current !== match) current = removeAndStep(current);
    patchNode(match, next);
    current = match.nextSibling;
  }
  while (current) current = removeAndStep(current);
}

function removeAndStep(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function patchNode(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  // A field's value is not part of the comparison.
  if (node.isEqualNode(wanted) && !node.matches(FIELDS) && !node.querySelector(FIELDS)) return;
  const { value, checked } = wanted;
  for (const { name } of [...node.attributes]) {
    if (!wanted.hasAttribute(name) && !isLocal(node, name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value && !isLocal(node, name)) node.setAttribute(name, value);
  }
  patchChildren(node, wanted);
  if (node.matches("[type=checkbox], [type=radio]")) node.checked = checked;
  else if (node.matches("select, input[readonly], :is(input, textarea):not(:focus)") && node.value !== value) {
    node.value = value;
  }
}
