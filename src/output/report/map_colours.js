// What the map's colours stand for.

const RAMP = [[238, 245, 225], [160, 216, 184], [56, 168, 194], [34, 94, 168], [12, 28, 84]];
const SHADES = 100;

// Each gives a link a `value`. The colours span at least a factor of `spread`, or 10.
const MEASURES = {
  chance: {
    name: "edges against chance", value: overChance, format: times,
    note: "1× is what chance would give, if each node kept its number of edges.",
  },
  density: {
    name: "share of pairs linked", value: densityOf, format: smallPercent,
    note: "100% means that every node of one block links to every node of the other.",
  },
  edges: { name: "number of edges", value: (link) => link.edges, format: whole },
  ...(fit.weight_law && {
    weight: { name: "mean weight of an edge", value: meanWeightOf, format: figure, spread: 1.5 },
  }),
};

const PALETTE = Array.from({ length: SHADES + 1 }, (_, shade) => {
  const place = shade / SHADES * (RAMP.length - 1);
  const step = Math.min(Math.floor(place), RAMP.length - 2);
  return RAMP[step].map((low, i) => Math.round(low + (place - step) * (RAMP[step + 1][i] - low)));
});

// The colours leave out the cells at either extreme that hold next to none of the edges: a tiny
// block's value would otherwise wash out all the others.
function colourRange(links, positions) {
  const BINS = 4096;
  const least = positions.reduce((found, at) => (at < found ? at : found), Infinity);
  const most = positions.reduce((found, at) => (at > found ? at : found), -Infinity);
  if (!(most >= least)) return [0, 0];
  const binOf = (at) => Math.round(BINS * (at - least) / (most - least || 1));
  const edges = new Float64Array(BINS + 1);
  links.forEach((link, at) => {
    if (!Number.isNaN(positions[at])) edges[binOf(positions[at])] += link.edges;
  });
  return [0.002, 0.995].map((share) => {
    let rest = share * sum(edges);
    const bin = edges.findIndex((count) => (rest -= count) <= 0);
    return positions.find((at) => binOf(at) === bin);
  });
}

// Shows the legend, and gives each link its shade. The scale is logarithmic if it can be.
function shadeLinks(links, measure) {
  const values = Float64Array.from(links, (link) => measure.value(link) ?? NaN);
  const linear = values.some((value) => value <= 0);
  const positions = linear ? values : values.map(Math.log);
  const [low, dark] = colourRange(links, positions);
  const leastSpan = linear ? Number(low === dark) : Math.log(measure.spread || 10);
  const pale = Math.min(low, dark - leastSpan);
  const marks = [pale, (pale + dark) / 2, dark].map((at) =>
    measure.format(linear ? at : Math.exp(at)));
  if (positions.some((at) => at < pale)) marks[0] = `≤${marks[0]}`;
  if (positions.some((at) => at > dark)) marks[2] = `≥${marks[2]}`;
  const stops = RAMP.map((colour) => `rgb(${colour.join()})`).join();
  byId("legend-title").textContent = capitalised(measure.name);
  byId("legend").replaceChildren(
    element("div", { class: "ramp", style: `background: linear-gradient(to right, ${stops})` }),
    element("div", { class: "marks" }, ...marks.map((mark) => element("span", {}, mark))));
  return Uint8Array.from(positions.map((at) =>
    Math.round(SHADES * clamp((at - pale) / (dark - pale), 0, 1))));
}
