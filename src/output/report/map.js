// The map of the edges between the blocks that are shown.

const MOST_MAPPED = 4096;

// `sides` are the rows and the columns. Each has its `blocks` in order, their `places` by position,
// their `offsets` along it, and the places from `first` to `end` that are in sight. `cursor` is a
// place on each side.
const map = { sides: [], links: [], shades: [], cursor: [0, 0] };

function arrangeSide(all) {
  const key = map.byTree ? "position" : "number";
  const blocks = highest(all, (block) => block.members, MOST_MAPPED);
  blocks.sort((a, b) => a[key] - b[key]);
  const places = new Int32Array(levels[view.level].listed).fill(-1);
  const offsets = [0];
  const byNodes = byId("map-width").value === "nodes";
  blocks.forEach((block, place) => {
    places[block.position] = place;
    offsets.push(offsets[place] + (byNodes ? block.members || 1 : 1));
  });
  return { blocks, places, offsets, first: 0, end: blocks.length, isCut: all.length > MOST_MAPPED };
}

// Takes a range of places for each side, or nothing for all of them.
function zoomMap(ranges) {
  map.sides.forEach((side, at) => {
    [side.first, side.end] = ranges ? ranges[at] : [0, side.blocks.length];
    map.cursor[at] = clamp(map.cursor[at], side.first, side.end - 1);
  });
  byId("map-reset").hidden =
    map.sides.every((side) => side.end - side.first === side.blocks.length);
  hideTip();
  drawMap();
}

// Shows up to this many places on each side, around the cursor.
function zoomAround(counts) {
  zoomMap(map.sides.map(({ blocks }, at) => {
    const count = Math.min(counts[at], blocks.length);
    const first = clamp(map.cursor[at] - (count >> 1), 0, blocks.length - count);
    return [first, first + count];
  }));
}

function describeCell(from, to) {
  const link = { from, to, edges: edgesBetween(from, to) };
  const name = (block) => `block ${block.number} (${counted(block.members, "node")})`;
  const marks = [...new Set([from, to])].map((block) =>
    descriptionOf(block) && `${from === to ? "" : `${block.number}: `}${descriptionOf(block)}`);
  if (twoMode && from === to) return [capitalised(name(from)), ...marks].filter(Boolean);
  const heading = from === to ? `Inside ${name(from)}`
    : capitalised(`${name(from)} ${fit.directed ? "to" : "and"} ${name(to)}`);
  const estimate = view.level === 0 && fit.estimates && fit.estimates[from.number][to.number];
  return [
    heading,
    link.edges === null ? `Left out: fewer than ${whole(fit.cells[view.level].least)} edges`
      : link.edges === 0 && (pairsOf(link) ? "No edges" : "No pair of nodes"),
    link.edges > 0 && `${counted(link.edges, "edge")}: ${smallPercent(densityOf(link))} of the ` +
      `pairs, and ${times(overChance(link))} chance`,
    fit.weight_law && link.edges > 0 && `Mean weight ${figure(meanWeightOf(link))}`,
    estimate && estimate[0] !== null && `The model's ${corrected ? "rate" : "edge probability"}: ` +
      `${figure(estimate[0])} ± ${figure(estimate[1], 2)}`,
    ...marks,
  ].filter(Boolean);
}

function showMap() {
  const { rows, columns, links, selected } = view;
  const FOUND_AMONG = 40;
  byId("map-order-label").hidden = treeHeight() < 2;
  byId("map-controls").hidden = fit.blocks === 1;
  map.byTree = treeHeight() > 1 && byId("map-order").value === "tree";
  map.sides = [rows, columns].map(arrangeSide);
  byId("map").hidden = !rows.length || !columns.length;
  map.links = links.concat((rows === columns ? rows : []).filter((block) => block.inside)
    .map((block) => ({ from: block, to: block, edges: block.inside })));
  map.measure = MEASURES[byId("map-colour").value];
  map.shades = shadeLinks(map.links, map.measure);
  map.cursor = map.sides.map(({ places }) => Math.max(selected ? places[selected.position] : 0, 0));
  byId("map-note").textContent = sentences(
    twoMode && "Rows are the left side's blocks, and columns the right side's.",
    fit.directed ? "A cell has the edges from its row's block to its column's."
      : "A cell has the edges between its row's block and its column's.",
    map.measure.note,
    `White means no edges${isComplete() ? "" : ", and grey that the page leaves the pair out"}.`,
    map.byTree && "The tree shows the levels above.");
  const lost = selected && view.blocks.length > 3 * FOUND_AMONG &&
    map.sides.some(({ places }) => places[selected.position] >= 0);
  zoomAround(map.sides.map(({ blocks }) => (lost ? FOUND_AMONG : blocks.length)));
}
