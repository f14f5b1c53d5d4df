// The tooltip. It goes as soon as what it points at may have moved.

function showTip({ clientX, clientY }, lines) {
  const tip = byId("tip");
  tip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
  tip.hidden = false;
  tip.style.left = "0";
  const beside = (at, size, room) => Math.max(at + 16 + size < room ? at + 16 : at - 16 - size, 0);
  tip.style.top = `${beside(clientY, tip.offsetHeight, window.innerHeight)}px`;
  tip.style.left = `${beside(clientX, tip.offsetWidth, document.body.clientWidth)}px`;
}

function hideTip() {
  byId("tip").hidden = true;
}

function withTip(node, lines) {
  node.addEventListener("pointermove", (event) => showTip(event, lines));
  node.addEventListener("pointerleave", hideTip);
  return node;
}

function listenForTips() {
  for (const type of ["scroll", "wheel", "resize", "blur", "beforeprint"]) {
    window.addEventListener(type, hideTip, { capture: true, passive: true });
  }
  window.addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
}
