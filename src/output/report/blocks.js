// The table of blocks.

const TABLED_MEMBERS = 3;

// Partners with their share of the block's links. The smallest blocks of a large fit have none.
function partnerItems(block, key) {
  if (!block[key]) return [element("span", { class: "note" }, "(in fit.json)")];
  return block[key].map(({ number, edges }) =>
    listItem(blockLink(number, block.level), percent(edges / partnerEnds(block, key))));
}

const partnerEnds = (block, key) => (key === "partners" ? block.out : block.in);

const PARTNER_HEADINGS = fit.directed
  ? { partners: "Sends most to", in_partners: "Gets most from" } : { partners: "Links most to" };

function partnerColumn([key, heading]) {
  const text = (block) => (block[key] || []).map(({ number, edges }) =>
    `${number} (${percent(edges / partnerEnds(block, key))})`).join(", ");
  return wordsColumn(heading, text, (block) => partnerItems(block, key));
}

function openingCell(block) {
  const title = `${canOpen(block) ? "Open" : "Show"} ${blockName(block)}`;
  return element("td", { class: "number" },
    button({ class: "link", title }, () => openBlocks(block), String(block.number)));
}

// The columns with a number for each block, which the card shows too.
function blockFigures() {
  const degree = (heading, key) =>
    numberColumn(heading, (block) => ratio(block[key], block.members), figure);
  return [
    ...(fit.directed ? [degree("Mean out-degree", "out"), degree("Mean in-degree", "in")]
      : [degree("Mean degree", "out")]),
    !twoMode && barColumn("Links inside", shareInside, percent, 1),
    fit.weight_law && numberColumn("Mean weight", (block) => block.weight, figure),
    fit.weight_law && !twoMode &&
      numberColumn("Mean weight inside", (block) => block.weight_inside, figure),
    uncertain &&
      numberColumn("Certainty", (block) => (block.members ? block.certainty : null), percent),
    hasBlockStability() && numberColumn("Stability", stabilityOf, percent),
  ].filter(Boolean);
}

function blockColumns() {
  const { level, rowScope, columnScope, blocks } = view;
  const largest = blocks.reduce((most, block) => Math.max(most, block.members), 1);
  const oneParent = rowScope && rowScope === columnScope && rowScope.level === level + 1;
  const hubs = (block) => namedIn(block).slice(0, TABLED_MEMBERS);
  return [
    { heading: "Block", value: (block) => block.number, cell: openingCell },
    level + 1 < levels.length && !oneParent &&
      numberColumn(`In level\u00a0${level + 1}`, (block) => block.parent.number,
        (number) => blockLink(number, level + 1)),
    twoMode && wordsColumn("Side", sideOf, undefined, ""),
    ...descriptionColumns("What marks it out", (block) => block),
    barColumn("Nodes", (block) => block.members, whole, largest),
    ...blockFigures(),
    ...Object.entries(PARTNER_HEADINGS).map(partnerColumn),
    wordsColumn("Best-connected members", (block) => hubs(block).map(nameOf).join(", "),
      (block) => hubs(block).map(memberItem)),
  ].filter(Boolean);
}

function showBlocks() {
  const { level, rowScope, blocks, selected } = view;
  const columns = blockColumns();
  byId("blocks-title").textContent = `The blocks${nested ? ` of level ${level}` : ""}` +
    (rowScope ? ` in ${scopeName()}` : "");
  byId("blocks-note").textContent = sentences(
    `Click a block's number to ${level > 0 ? "open it" : "see its members"}, or a heading to sort.`,
    attributeColumns.length > 0 && "A value's percentage is its share of the block's nodes.",
    "A node's degree is its number of edges. Other blocks come with their share of this one's",
    "links, and members with their degree.",
    uncertain && "Certainty is the members' mean probability of their own block" +
      `${nested ? " of level 0" : ""}, which ${AS_GIVEN}.`,
    hasBlockStability() && `Stability is the members' mean of ${STABILITY}.`);
  new LongTable("blocks", columns, blocks, {
    noun: "block", file: `blocks-level${level}`, sortBy: columns[0], rising: true,
    current: selected,
  });
}

function scopeName({ rowScope, columnScope } = view) {
  return rowScope === columnScope ? blockName(rowScope)
    : `blocks ${rowScope.number} and ${columnScope.number} of level ${rowScope.level}`;
}
