// The bar above the map: where the reader is, the choice of level, and the way to any block.

function trailSteps() {
  const { top, rowScope, columnScope } = view;
  const steps = [];
  for (let scopes = rowScope && { rowScope, columnScope }; scopes;) {
    const { rowScope: row, columnScope: column } = scopes;
    steps.unshift([capitalised(scopeName(scopes)), () => openBlocks(row, column)]);
    scopes = scopesAround(row, column, top);
  }
  const all = `All ${counted(levels[top].count, "block")}${nested ? ` of level ${top}` : ""}`;
  return [[fit.blocks > 1 ? all : "The one block", () => visit(wholeLevel(top))], ...steps];
}

function levelButton({ number, count }) {
  const scopes = [...new Set([view.rowScope, view.columnScope])];
  const inside = view.rowScope && number < view.rowScope.level;
  const blocks = inside ? sum(scopes.map((scope) => blocksWithin(scope, number).length)) : count;
  const node = button({ "aria-pressed": number === view.level }, () => goToLevel(number),
    `Level ${number}`, element("small", {}, inside ? `${whole(blocks)} inside`
      : counted(blocks, "block")));
  node.disabled = blocks === 0;
  return node;
}

function measureToolbar() {
  document.documentElement.style.setProperty("--toolbar", `${byId("toolbar").offsetHeight}px`);
}

function showToolbar() {
  const steps = trailSteps();
  byId("trail").replaceChildren(...steps.map(([name, act], at) => (at + 1 < steps.length
    ? element("span", {}, button({ class: "link" }, act, name))
    : element("span", { "aria-current": "location" }, name))));
  byId("up").disabled = !canGoUp();
  byId("level-choice").replaceChildren(...levels.map(levelButton).reverse());
  if (byId("go-kind").value !== "node") byId("go-kind").value = String(view.level);
  byId("go-note").replaceChildren();
  measureToolbar();
}

// Each returns why it could not, or nothing.
function goToNumber(text, levelNumber) {
  const { count } = levels[levelNumber];
  const number = /^\d[\d,]*$/.test(text) ? Number(text.replace(/,/g, "")) : count;
  if (number >= count) {
    return `The blocks${nested ? ` of level ${levelNumber}` : ""} go from 0 to ${count - 1}.`;
  }
  const block = blockNumbered(number, levelNumber);
  if (!block) return "That block is one of the small ones that this page leaves out: see fit.json.";
  return goToBlock(block);
}

function goToNode(text) {
  const node = findNode(text);
  if (node) return goToBlock(node.block);
  return namedNodes.length === fit.nodes ? "No node is called that."
    : `That is none of the ${whole(namedNodes.length)} nodes that this page names. ` +
      "memberships.tsv has every node's block.";
}

function listenToToolbar() {
  const kinds = levels.map(({ number }) => [number, nested ? `block of level ${number}` : "block"]);
  byId("go-kind").append(...[...kinds.reverse(), ["node", "node"]].map(([value, name]) =>
    element("option", { value }, name)));
  byId("go").addEventListener("submit", (event) => {
    event.preventDefault();
    const [kind, text] = [byId("go-kind").value, byId("go-text").value.trim()];
    const refusal = kind === "node" ? goToNode(text) : goToNumber(text, Number(kind));
    byId("go-note").textContent = refusal || "";
  });
  byId("up").addEventListener("click", goUp);
  byId("up").hidden = !nested;
  byId("level-choice").hidden = !nested;
  window.addEventListener("resize", measureToolbar);
}
