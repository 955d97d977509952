// Says why the embedded page cannot start in a frame with no origin. It is no module, as those do not load there.

if (window.origin === "null") {
  const textContent = "The playground cannot start here: the iframe's sandbox needs allow-same-origin.";
  const notice = Object.assign(document.createElement("p"), { id: "sandboxed", className: "empty", textContent });
  document.body.prepend(notice);
}
