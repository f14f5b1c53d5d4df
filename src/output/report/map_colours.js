// What the map's colours stand for.

const RAMP = [[238, 245, 225], [160, 216, 184], [56, 168, 194], [34, 94, 168], [12, 28, 84]];
const SHADES = 100;

// Each gives a link a positive `value`.
const MEASURES = {
  chance: {
    name: "edges against chance", value: overChance, format: times,
    note: "1× is what chance would give, if each node kept its number of edges.",
  },
  density: {
    name: "share of pairs linked", value: densityOf, format: smallPercent,
    note: "100% means that every node of one block links to every node of the other.",
  },
  edges: { name: "number of edges", value: (link) => link.edges, format: whole, note: "" },
};

const PALETTE = Array.from({ length: SHADES + 1 }, (_, shade) => {
  const place = shade / SHADES * (RAMP.length - 1);
  const step = Math.min(Math.floor(place), RAMP.length - 2);
  return RAMP[step].map((low, i) => Math.round(low + (place - step) * (RAMP[step + 1][i] - low)));
});

// The colours span at least a factor of 10, but not the cells at either extreme that hold next to
// none of the edges: a tiny block's value would otherwise wash out all the others.
function colourRange(links, values) {
  const PER_DOUBLING = 16;
  const bins = new Map();
  links.forEach((link, at) => {
    const bin = Math.floor(PER_DOUBLING * Math.log2(values[at]));
    if (!bins.has(bin)) bins.set(bin, { value: values[at], edges: 0 });
    bins.get(bin).edges += link.edges;
  });
  const rising = [...bins.values()].sort((a, b) => a.value - b.value);
  const total = sum(rising.map((bin) => bin.edges));
  const valueAt = (share) => {
    let below = 0;
    return total ? rising.find((bin) => (below += bin.edges) >= share * total).value : 1;
  };
  return [Math.min(valueAt(0.002), valueAt(0.995) / 10), valueAt(0.995)];
}

// Shows the legend, and gives each link its shade.
function shadeLinks(links, measure) {
  const values = Float64Array.from(links, measure.value);
  const [pale, dark] = colourRange(links, values);
  const marks = [pale, Math.sqrt(pale * dark), dark].map((value) => measure.format(value));
  if (values.some((value) => value < pale)) marks[0] = `≤${marks[0]}`;
  if (values.some((value) => value > dark)) marks[2] = `≥${marks[2]}`;
  const stops = RAMP.map((colour) => `rgb(${colour.join()})`).join();
  byId("legend-title").textContent = capitalised(measure.name);
  byId("legend").replaceChildren(
    element("div", { class: "ramp", style: `background: linear-gradient(to right, ${stops})` }),
    element("div", { class: "marks" }, ...marks.map((mark) => element("span", {}, mark))));
  const scale = SHADES / Math.log(dark / pale);
  return Uint8Array.from(values.map((value) =>
    Math.round(clamp(scale * Math.log(value / pale), 0, SHADES))));
}
