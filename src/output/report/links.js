// The list of the strongest links between different blocks.

const FIRST_LINKS = 15;

function endColumns(heading, end) {
  return [
    numberColumn(heading, (link) => link[end].number, (number) => blockLink(number, view.level)),
    numberColumn("Its nodes", (link) => link[end].members),
    ...descriptionColumns("What marks it out", (link) => link[end]),
  ];
}

function showLinks() {
  const { level, links, blocks, rowScope } = view;
  const most = links.reduce((found, link) => Math.max(found, link.edges), 1);
  const edges = barColumn("Edges", (link) => link.edges, whole, most);
  const [from, to] = fit.directed ? ["From block", "To block"]
    : (twoMode && ["Left block", "Right block"]) || ["Block", "With block"];
  const columns = [
    ...endColumns(from, "from"),
    ...endColumns(to, "to"),
    edges,
    ...(fit.weight_law ? [numberColumn("Mean weight", meanWeightOf, figure)] : []),
    numberColumn("Pairs linked", densityOf, smallPercent),
    numberColumn("Against chance", overChance, times),
    numberColumn("Edges beyond chance", (link) => link.edges - chanceOf(link)),
  ];
  byId("links-section").hidden = fit.blocks === 1;
  byId("links-note").textContent = sentences(
    nested && `Among the blocks of level ${level}${rowScope ? ` in ${scopeName()}` : ""}.`,
    links.length ? "Chance is what two blocks would share if each node kept its number of " +
      "edges, but chose its neighbours at random. Sort by the last column for the links that " +
      "size alone does not explain."
      : (twoMode || blocks.length > 1) && isComplete() && "No edge joins two of these blocks.",
    !isComplete() && `Some pairs with fewer than ${whole(fit.cells[level].least)} edges are ` +
      "left out.");
  byId("links").hidden = !links.length;
  new LongTable("links", columns, links,
    { noun: "linked pair", file: `links-level${level}`, sortBy: edges, firstRows: FIRST_LINKS });
}
