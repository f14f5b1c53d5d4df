// The edges between two blocks of a level, from output/figures/cells.c, and what they mean. A link
// is { from, to, edges }.

// Row r has the cells from starts[r] up to starts[r + 1]. Undirected rows begin at the diagonal.
function readRows(text, rows, readValue) {
  const packed = new Unpacker(text);
  const [starts, columns, values] = [[0], [], []];
  for (let column = 0; !packed.ended;) {
    const step = packed.count();
    if (step === 0) {
      column = fit.directed ? 0 : starts.length;
      starts.push(columns.length);
    } else {
      column += step - 1;
      columns.push(column);
      values.push(readValue(packed));
    }
  }
  while (starts.length <= rows) starts.push(columns.length);
  return { starts, columns, values };
}

function edgesAt(number) {
  const level = levels[number];
  level.edges = level.edges ||
    readRows(fit.cells[number].packed, level.listed, (packed) => packed.count());
  return level.edges;
}

// Null if the rows have no such cell.
function valueBetween({ starts, columns, values }, from, to) {
  const turned = !fit.directed && from.position > to.position;
  const [row, column] = turned ? [to.position, from.position] : [from.position, to.position];
  for (let low = starts[row], high = starts[row + 1]; low < high;) {
    const middle = (low + high) >> 1;
    if (columns[middle] === column) return values[middle];
    if (columns[middle] < column) low = middle + 1;
    else high = middle;
  }
  return null;
}

// Null without edges, or if the fit saw none of them.
function meanWeightOf({ from, to }) {
  if (from === to) return from.weight_inside;
  const level = levels[from.level];
  level.weights = level.weights ||
    readRows(fit.cells[from.level].packed_weights, level.listed, (packed) => packed.real());
  return valueBetween(level.weights, from, to);
}

// Blocks with the same circle have all their links in the page. Null is the whole level.
function circleOf(block) {
  const { reach, least } = fit.cells[block.level];
  return least === 1 ? null : ancestorAt(block, block.level + reach);
}

// Null if the page leaves the pair out, for having fewer than its level's `least`.
function edgesBetween(from, to) {
  if (from === to) return from.inside;
  return valueBetween(edgesAt(from.level), from, to) ||
    (circleOf(from) === circleOf(to) ? 0 : null);
}

// Each linked pair of different blocks once, that has one end in each list.
function linksAmong(rows, columns, number) {
  const { starts, columns: targets, values: edges } = edgesAt(number);
  const { blocks } = levels[number];
  const links = [];
  const collect = (sources, wanted, add) => {
    const isWanted = new Uint8Array(blocks.length);
    for (const block of wanted) isWanted[block.position] = 1;
    for (const source of sources) {
      for (let at = starts[source.position]; at < starts[source.position + 1]; at++) {
        if (isWanted[targets[at]]) add(source, blocks[targets[at]], edges[at]);
      }
    }
  };
  collect(rows, columns, (from, to, count) => links.push({ from, to, edges: count }));
  if (!fit.directed && rows !== columns) {
    collect(columns, rows, (to, from, count) => links.push({ from, to, edges: count }));
  }
  return links;
}

function pairsOf({ from, to }) {
  if (from !== to) return from.members * to.members;
  return from.members * (from.members - 1) / (fit.directed ? 1 : 2);
}

// The mean of the edges, if each node kept its degree and chose its neighbours at random.
function chanceOf({ from, to }) {
  const product = from.out * inward(to) / fit.edges;
  return fit.directed || twoMode ? product : product / (from === to ? 4 : 2);
}

const densityOf = (link) => ratio(link.edges, pairsOf(link));
const overChance = (link) => ratio(link.edges, chanceOf(link));
const smallPercent = (share) => (share === null ? "–" : `${figure(100 * share, 2)}%`);
