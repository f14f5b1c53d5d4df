// Two-mode graphs, whose map has the left side's blocks as rows and the right side's as columns.

const MOST_OPPOSITE = 60;

const sideOf = (block) => (block.left ? "left" : "right");

// A single open block has no edges inside, so it is set against the blocks that it links to most.
function twoModeLists(rows, columns, { level, rowScope, columnScope }) {
  if (rowScope !== columnScope) return { rows, columns };
  const side = (left) => levels[level].blocks.filter((block) => block.left === left);
  if (!rowScope) return { rows: side(true), columns: side(false) };
  const edges = new Map();
  for (const link of linksAmong(rows, side(!rowScope.left), level)) {
    edges.set(link.to, (edges.get(link.to) || 0) + link.edges);
  }
  const linked = edges.size ? [...edges.keys()] : side(!rowScope.left);
  const opposite = highest(linked, (block) => edges.get(block) || 0, MOST_OPPOSITE);
  return rowScope.left ? { rows, columns: opposite } : { rows: opposite, columns };
}

function describeSides() {
  const side = (name) => `${counted(fit.sides[name].nodes, "node")} in ` +
    counted(fit.sides[name].levels[fit.overview], "block");
  return "The graph has two sides, and every edge joins one to the other. " +
    `${nested ? `At level ${fit.overview}, where the page opens, the` : "The"} left side has ` +
    `${side("left")}, and the right ${side("right")}.`;
}

const describeOpposite = () => twoMode && view.rowScope && view.rowScope === view.columnScope &&
  `Of the other side, the map and the list of links have up to ${MOST_OPPOSITE} blocks: those ` +
  "with the most edges to these.";
