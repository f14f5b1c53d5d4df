// The card beside the map, on the block that is open or chosen.

const CARD_MEMBERS = 5;

const cardLine = (term, items) =>
  items.length > 0 && [element("span", { class: "term" }, `${term} `), ...items];

function showCard() {
  const block = focusOf(view);
  byId("card").replaceChildren();
  if (!block) return;
  const figures = blockFigures().filter(({ value }) => value(block) !== null)
    .map(({ heading, cell }) => `${heading.toLowerCase()} ${cell(block).textContent}`);
  byId("card").append(element("h3", {}, capitalised(blockName(block))), ...paragraphs([
    `${[counted(block.members, "node"), ...figures].join(", ")}.`,
    ...Object.entries(PARTNER_HEADINGS).map(([key, term]) =>
      cardLine(term, partnerItems(block, key))),
    cardLine("Members", namedIn(block).slice(0, CARD_MEMBERS).map(memberItem)),
    uncertain && block.members > 0 &&
      [element("small", { class: "term" }, `Certainty ${AS_GIVEN}.`)],
    block === view.selected && canOpen(block) &&
      [button({ class: "controls" }, () => openBlocks(block), "Open this block")],
  ]));
}
