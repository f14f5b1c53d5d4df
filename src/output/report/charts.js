// Scales, axes and series for the small charts.

const FRAME = { width: 540, height: 270, left: 76, right: 518, top: 24, bottom: 228 };
const blankChart = byId("chart").content.firstElementChild;

const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS(blankChart.namespaceURI, tag), attributes, children);

// A scale has `share`, from a value to the interval from 0 to 1, and `ticks`.
function linearScale(least, most, finest) {
  const range = Math.max(most - least, finest);
  const power = 10 ** Math.floor(Math.log10(range / 5));
  const factor = [1, 2, 5, 10].find((each) => range / power / each <= 5);
  const step = Math.max(finest, power * factor);
  const first = Math.floor(least / step);
  const steps = Math.max(Math.ceil(most / step) - first, 1);
  const ticks = Array.from({ length: steps + 1 }, (_, i) => (first + i) * step);
  return { share: (value) => (value / step - first) / steps, ticks };
}

// Logarithmic from 1 up, with 0 one step below.
function logScale(most) {
  const powers = Math.max(Math.ceil(Math.log10(most)), 1);
  const ticks = [0, ...Array.from({ length: powers + 1 }, (_, power) => 10 ** power)];
  return { share: (value) => (value < 1 ? value : 1 + Math.log10(value)) / (powers + 1), ticks };
}

function drawChart(id, across, up, titles) {
  const x = (value) => FRAME.left + across.share(value) * (FRAME.right - FRAME.left);
  const y = (value) => FRAME.bottom - up.share(value) * (FRAME.bottom - FRAME.top);
  const text = (left, top, anchor, words) =>
    shape("text", { "x": left, "y": top, "text-anchor": anchor }, words);
  const svg = fill(blankChart.cloneNode(), {
    "viewBox": `0 0 ${FRAME.width} ${FRAME.height}`, "aria-label": titles.join(" by "),
  }, [
    ...up.ticks.flatMap((tick) => [
      shape("line", { class: "grid", x1: FRAME.left, x2: FRAME.right, y1: y(tick), y2: y(tick) }),
      text(FRAME.left - 8, y(tick) + 4, "end", (up.format || tickFigure)(tick)),
    ]),
    ...across.ticks.map((tick) => text(x(tick), FRAME.bottom + 18, "middle", tickFigure(tick))),
    text(0, 11, "start", titles[0]),
    text((FRAME.left + FRAME.right) / 2, FRAME.height - 4, "middle", titles[1]),
  ]);
  byId(id).append(svg);
  return { svg, x, y, text };
}

const tickFigure = (tick) =>
  tick.toLocaleString("en-US", { notation: Math.abs(tick) < 1e5 ? "standard" : "compact" })
    .replace("-", "−");

// Points are [x, y, the lines of a tip].
function addSeries(chart, style, points) {
  const dot = ([x, y, tip]) => withTip(
    shape("circle", { cx: chart.x(x), cy: chart.y(y), r: points.length > 60 ? 1.5 : 3 }), tip);
  const path = points.map(([x, y]) => `${chart.x(x)},${chart.y(y)}`).join(" ");
  chart.svg.append(
    shape("g", { class: style }, shape("polyline", { points: path }), ...points.map(dot)));
}

function addKey(id, entries) {
  byId(id).append(element("figcaption", {}, ...entries.map(([style, name]) =>
    element("span", { class: style }, `${style.includes("hollow") ? "○" : "●"} ${name}`))));
}
