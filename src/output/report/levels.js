// The table of levels, and the choice of the one that is shown.

function describeLevel() {
  const { level, number, shown } = view;
  const held = sum(level.block_table.map((block) => block.members));
  const below = number > 0 ? ` They group the ${whole(fit.blocks)} blocks of level 0, which are ` +
    "those of memberships.tsv; hierarchy.tsv says which lies in which." : "";
  if (shown === level.blocks) {
    return nested ? `This is level ${number}, with all its ${whole(shown)} blocks.${below}` : "";
  }
  return `This is level ${number}. To keep the page small, it shows only the ${whole(shown)} ` +
    `largest of its ${whole(level.blocks)} blocks, which hold ${percent(held / fit.nodes)} of ` +
    "the nodes. " + (number > 0 ? "hierarchy.tsv has them all, with the blocks that they group."
    : "fit.json has the table of them all, and memberships.tsv their members.");
}

function showLevel(number) {
  const level = fit.by_level[number];
  Object.assign(view, { number, level, shown: level.block_table.length });
  const suffix = nested ? `, at level ${number}` : "";
  byId("map-title").textContent = `How the blocks link${suffix}`;
  byId("blocks-title").textContent = `The blocks${suffix}`;
  byId("level-note").textContent = describeLevel();
  for (const row of byId("levels").tBodies[0].rows) {
    if (row.dataset.level === String(number)) row.setAttribute("aria-current", "true");
    else row.removeAttribute("aria-current");
  }
  hideTip();
  showMap();
  showBlocks();
}

function levelRow(level, number) {
  const cell = (...children) => element("td", { class: "number" }, ...children);
  const button = element("button", { type: "button", title: "Show this level" }, `Level ${number}`);
  const row = element("tr", { "data-level": number }, element("td", {}, button),
    ...[level.blocks, level.largest, level.median].map((count) => cell(whole(count))),
    cell(percent(level.inside)), cell(percent(level.inside_by_chance)));
  row.addEventListener("click", () => showLevel(number));
  return row;
}

function showLevels() {
  const headings = ["Blocks", "Nodes in the largest", "In the median", "Edges inside", "By chance"];
  byId("levels").append(
    element("thead", {}, element("tr", {}, element("th", {}, "Level"),
      ...headings.map((heading) => element("th", { class: "number" }, heading)))),
    element("tbody", {}, ...fit.by_level.map(levelRow).reverse()));
  byId("levels-section").hidden = !nested;
  showLevel(fit.overview);
  listenToMap();
}
