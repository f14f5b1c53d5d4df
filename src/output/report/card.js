// The cards beside the map, on the block that is chosen or on those that are open.

const CARD_MEMBERS = 5;

const cardLine = (term, items) =>
  items.length > 0 && [element("span", { class: "term" }, `${term} `), ...items];

function cardDetails(block) {
  const figures = blockFigures().filter(({ value }) => value(block) !== null)
    .map(({ heading, cell }) => `${heading.toLowerCase()} ${cell(block).textContent}`);
  return [
    figures.length > 0 && `${capitalised(figures.join(", "))}.`,
    ...Object.entries(PARTNER_HEADINGS).map(([key, term]) =>
      cardLine(term, partnerItems(block, key))),
    cardLine("Members", namedIn(block).slice(0, CARD_MEMBERS).map(memberItem)),
    uncertain && block.members > 0 &&
      [element("small", { class: "term" }, `Certainty ${AS_GIVEN}.`)],
    block === view.selected && canOpen(block) &&
      [button({ class: "controls" }, () => openBlocks(block), "Open this block")],
  ];
}

function cardOf(block, role) {
  const size = counted(block.members, twoMode ? `${sideOf(block)} node` : "node");
  const name = role ? `${role}: ${blockName(block)}` : capitalised(blockName(block));
  return element("div", {}, element("h3", {}, name), ...paragraphs([
    size,
    attributeColumns.length > 0 && descriptionItems(block),
    ...(role ? [] : cardDetails(block)),
  ]));
}

function showCard() {
  const focus = focusOf(view);
  const pair = view.rowScope ? [[view.rowScope, "Rows"], [view.columnScope, "Columns"]] : [];
  byId("card").replaceChildren(...(focus ? [[focus]] : pair).map((card) => cardOf(...card)));
}
