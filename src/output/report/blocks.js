// The table of blocks.

const listItem = (name, detail) =>
  element("span", { class: "item" }, name, " ", element("small", {}, `(${detail})`));

function numberColumn(heading, value, format) {
  return {
    heading,
    value,
    cell: (block) => element("td", { class: "number" }, format(value(block))),
  };
}

function barColumn(heading, value, format, most) {
  const { cell } = numberColumn(heading, value, format);
  const bar = (block) => ({ class: "number bar", style: `--share: ${100 * value(block) / most}%` });
  return { heading, value, cell: (block) => fill(cell(block), bar(block), []) };
}

function partnerColumn(heading, key) {
  const items = (block) =>
    block[key].map(([other, share]) => listItem(String(other), percent(share)));
  return { heading, cell: (block) => element("td", {}, ...items(block)) };
}

function blockButton(block) {
  const button = element("button", { type: "button", title: "Show on the map" }, block.number);
  button.addEventListener("click", () => findOnMap(block.number));
  return element("td", { class: "number" }, button);
}

function blockColumns() {
  const degree = (heading, key) => numberColumn(heading, (block) => block[key], figure);
  const hubs = (block) =>
    block.hubs.map((hub) => listItem(element("bdi", {}, hub.id), whole(hub.degree)));
  return [
    { heading: "Block", value: (block) => block.number, cell: blockButton },
    ...(view.number + 1 < fit.levels.length
      ? [numberColumn(`In level\u00a0${view.number + 1}`, (block) => block.parent, String)] : []),
    barColumn("Nodes", (block) => block.members, whole, view.level.largest),
    ...(fit.directed
      ? [degree("Mean out-degree", "mean_degree"), degree("Mean in-degree", "mean_in_degree")]
      : [degree("Mean degree", "mean_degree")]),
    barColumn("Links inside", (block) => block.inside, percent, 1),
    numberColumn("Certainty", (block) => block.certainty, percent),
    ...(fit.directed
      ? [partnerColumn("Sends most to", "partners"), partnerColumn("Gets most from", "in_partners")]
      : [partnerColumn("Main partners", "partners")]),
    { heading: "Best-connected members", cell: (block) => element("td", {}, ...hubs(block)) },
  ];
}

function sortingHeading(column, blocks, body) {
  const button = element("button", { type: "button" }, column.heading);
  const heading = element("th", { style: "text-align: right" }, button);
  button.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "descending" ? 1 : -1;
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const sorted = [...blocks].sort((a, b) => sign * (column.value(a) - column.value(b)));
    body.replaceChildren(...sorted.map((block) => block.row));
  });
  return heading;
}

function showBlocks() {
  const blocks = view.level.block_table.map((block, number) => ({ ...block, number, hubs: [] }));
  const hubs = fit.hubs.filter(([level]) => level === view.number).sort((a, b) => b[2] - a[2]);
  for (const [, block, degree, id] of hubs) blocks[block].hubs.push({ degree, id });
  const columns = blockColumns();
  for (const block of blocks) {
    block.row = element("tr", {}, ...columns.map((column) => column.cell(block)));
  }
  const body = element("tbody", {}, ...blocks.map((block) => block.row));
  const headings = columns.map((column) =>
    (column.value ? sortingHeading(column, blocks, body) : element("th", {}, column.heading)));
  byId("blocks").parentElement.scrollTop = 0;
  byId("blocks").replaceChildren(element("thead", {}, element("tr", {}, ...headings)), body);
  byId("blocks-note").textContent =
    (view.shown > 15 ? `Scroll for all ${whole(view.shown)} that are shown. ` : "") +
    (view.number > 0
      ? "A block's members are the nodes whose likeliest block of level 0 lies in it, and its " +
        "certainty is their mean probability of that block. "
      : "A block's members are the nodes for which it is the likeliest, and its certainty is " +
        "their mean probability. ") +
    "Partners come with their share of its links, and members with their degree. Click a " +
    "heading to sort, or a block to find it on the map.";
}
