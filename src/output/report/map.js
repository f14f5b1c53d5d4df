// The heat map of the connectivity, with the levels above as a tree beside its rows.

const RAMP = [[238, 245, 225], [160, 216, 184], [56, 168, 194], [34, 94, 168], [12, 28, 84]];
const NO_PAIRS = "#c8ccd2";
const LABELS = 34; // pixels for the blocks' numbers

// What the map shows. `rows` and `columns` are ranges of places in `order`. showMap sets the cells
// and the ends of the colour scale.
const map = {
  order: [], byTree: false, places: [], offsets: [], rows: null, columns: null, drag: null,
  cells: [], cellAt: new Map(), paleRate: 0, darkRate: 1,
};

// Every cell that has figures, in both directions, and the palest first.
function readCells() {
  const cells = [];
  view.level.cells.forEach((row, from) => {
    for (let at = 0; at < row.length; at += 4) {
      const [to, tenths, rate, error] = row.slice(at, at + 4);
      const edges = tenths / 10;
      cells.push({ from, to, edges, rate, error });
      if (!fit.directed && to !== from) cells.push({ from: to, to: from, edges, rate, error });
    }
  });
  return cells.sort((a, b) => a.rate - b.rate);
}

// A degree-corrected rate means little by itself, so it is shown as a multiple of the graph's.
const shownRate = (rate) =>
  (corrected ? `${figure(rate / fit.overall_rate, 2)}×` : figure(rate, 2));

// The colours span at least a factor of 10, but not the cells at either extreme that hold next to
// none of the edges: a tiny block's rate would otherwise wash out all the others.
function rateRange() {
  const linked = map.cells.filter((cell) => cell.rate > 0);
  const total = sum(linked.map((cell) => cell.edges));
  const rateAt = (share) => {
    let below = 0;
    return linked.find((cell) => (below += cell.edges) >= share * total).rate;
  };
  const most = total ? rateAt(0.995) : 1;
  return [Math.min(total ? rateAt(0.002) : 1, most / 10), most];
}

const shadeOf = (rate) =>
  clamp(Math.log(rate / map.paleRate) / Math.log(map.darkRate / map.paleRate), 0, 1);

function colourOf(shade) {
  const step = Math.min(Math.floor(shade * (RAMP.length - 1)), RAMP.length - 2);
  const part = shade * (RAMP.length - 1) - step;
  const mixed = RAMP[step].map((low, i) => Math.round(low + part * (RAMP[step + 1][i] - low)));
  return `rgb(${mixed.join()})`;
}

const PALETTE = Array.from({ length: 101 }, (_, step) => colourOf(step / 100));

// From a place to a pixel along one side, and back.
function mapAxis([first, end], start) {
  const scale = map.side / (map.offsets[end] - map.offsets[first]);
  const pixel = (place) => start + (map.offsets[place] - map.offsets[first]) * scale;
  const place = (at) => {
    let found = first;
    while (found + 1 < end && pixel(found + 1) <= at) found++;
    return found;
  };
  return { first, end, pixel, place, middle: (at) => (pixel(at) + pixel(at + 1)) / 2 };
}

function drawCells(pen, x, y) {
  const grain = window.devicePixelRatio;
  const span = (axis, place) => {
    const [low, high] = [place, place + 1].map((at) => Math.round(axis.pixel(at) * grain) / grain);
    return [low, high - low > 12 ? high - low - 1 : Math.max(high - low, 1 / grain)];
  };
  const [across, down] = [x, y].map((axis) => map.order.map((_, place) => span(axis, place)));
  pen.textAlign = "center";
  for (const cell of map.cells) {
    const [row, column] = [map.places[cell.from], map.places[cell.to]];
    if (row < y.first || row >= y.end || column < x.first || column >= x.end) continue;
    const [[left, width], [top, height]] = [across[column], down[row]];
    const shade = shadeOf(cell.rate);
    pen.fillStyle = cell.rate === null ? NO_PAIRS : PALETTE[Math.round(100 * shade)];
    pen.fillRect(left, top, width, height);
    if (width < 48 || height < 20) continue;
    pen.font = `${width > 110 && height > 40 ? 17 : 12}px system-ui, sans-serif`;
    pen.fillStyle = shade > 0.6 ? "#fff" : "#1c2430";
    pen.fillText(cell.rate === null ? "no pairs" : shownRate(cell.rate), left + width / 2,
      top + height / 2);
  }
}

// Every block's number, or none: a few would suggest that those between are in order.
function drawLabels(pen, x, y) {
  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = "#5b6675";
  const label = (axis, draw) => {
    for (let place = axis.first; place < axis.end; place++) {
      const room = axis.pixel(place + 1) - axis.pixel(place);
      if (room >= 9.5) draw(String(map.order[place]), axis.middle(place), room);
    }
  };
  pen.textAlign = "left";
  label(y, (text, at) => pen.fillText(text, map.left + map.side + 5, at));
  label(x, (text, at, room) => {
    pen.save();
    pen.translate(at, map.top - (room < 30 ? 5 : 10));
    if (room < 30) pen.rotate(-Math.PI / 2);
    else pen.textAlign = "center";
    pen.fillText(text, 0, 0);
    pen.restore();
  });
}

// A branch is a run of places. Each level up joins the branches that it does not keep apart.
function drawTree(pen, y) {
  const height = fit.levels.length - view.number;
  let branches = map.order.map((_, place) => ({ place, x: map.left - 3, y: y.middle(place) }))
    .slice(y.first, y.end);
  pen.beginPath();
  for (let up = 1; up <= height; up++) {
    const x = map.left - 3 - (map.left - 5) * up / height;
    const groups = [];
    for (const branch of branches) {
      if (!groups.length || view.level.order[branch.place][1] > up) groups.push([]);
      groups[groups.length - 1].push(branch);
      pen.moveTo(branch.x, branch.y);
      pen.lineTo(x, branch.y);
    }
    branches = groups.map((group) => {
      const [first, last] = [group[0], group[group.length - 1]];
      pen.moveTo(x, first.y);
      pen.lineTo(x, last.y);
      return { place: first.place, x, y: (first.y + last.y) / 2 };
    });
  }
  pen.strokeStyle = "#7d8896";
  pen.lineWidth = y.end - y.first > 150 ? 0.5 : 1;
  pen.stroke();
}

const hasTree = () => view.number + 1 < fit.levels.length;
const mapAxes = () => [mapAxis(map.columns, map.left), mapAxis(map.rows, map.top)];

function drawMap() {
  const canvas = byId("map");
  const grain = window.devicePixelRatio;
  const room = Math.min(canvas.parentElement.clientWidth, 860);
  map.left = hasTree() ? Math.round(Math.min(room / 8, 24 * (fit.levels.length - view.number))) : 1;
  map.top = LABELS;
  map.side = Math.min(room - map.left - LABELS, 120 + 70 * view.shown);
  canvas.style.width = `${map.left + map.side + LABELS}px`;
  canvas.width = (map.left + map.side + LABELS) * grain;
  canvas.height = (map.top + map.side + 2) * grain;

  const pen = canvas.getContext("2d", { willReadFrequently: true });
  const [x, y] = mapAxes();
  pen.scale(grain, grain);
  pen.textBaseline = "middle";
  drawCells(pen, x, y);
  drawLabels(pen, x, y);
  pen.strokeStyle = "#c8ccd2";
  pen.strokeRect(map.left - 0.5, map.top - 0.5, map.side + 1, map.side + 1);
  if (map.byTree) drawTree(pen, y);
  map.picture = pen.getImageData(0, 0, canvas.width, canvas.height);
}

function viewMap(rows = [0, view.shown], columns = rows) {
  Object.assign(map, { rows, columns });
  byId("map-reset").disabled = [rows, columns].every(([first, end]) => end - first === view.shown);
  drawMap();
}

const membersOf = (block) => view.level.block_table[block].members;

function arrangeMap() {
  map.byTree = hasTree() && byId("map-order").value === "tree";
  map.order = view.level.order.map(([block], place) => (map.byTree ? block : place));
  map.offsets = [0];
  map.order.forEach((block, place) => {
    const width = byId("map-width").value === "equal" ? 1 : membersOf(block) || 1;
    map.places[block] = place;
    map.offsets.push(map.offsets[place] + width);
  });
  viewMap();
}

function outline(rows, columns) {
  const pen = byId("map").getContext("2d");
  const [x, y] = mapAxes();
  pen.putImageData(map.picture, 0, 0);
  if (!rows) return;
  const [left, right, top, bottom] = [...columns.map(x.pixel), ...rows.map(y.pixel)];
  pen.fillStyle = "rgb(184 92 0 / 10%)";
  pen.fillRect(map.left, top, map.side, bottom - top);
  pen.fillRect(left, map.top, right - left, map.side);
  pen.strokeStyle = "#b85c00";
  pen.lineWidth = 1.5;
  pen.strokeRect(left, top, right - left, bottom - top);
}

function describeCell(from, to) {
  const cell = map.cellAt.get(from * view.shown + to);
  const block = (number) => `block ${number} (${counted(membersOf(number), "node")})`;
  const heading = from === to ? `Inside ${block(from)}`
    : capitalised(`${block(from)} ${fit.directed ? "to" : "and"} ${block(to)}`);
  if (!cell) {
    const omitted = `Below ${shownRate(view.level.least_rate)}, or without edges`;
    return [heading, view.level.least_rate ? omitted : "No edges"];
  }
  if (cell.rate === null) return [heading, "No pair of nodes informs this cell"];
  return [
    heading,
    `${figure(cell.edges)} edge${cell.edges === 1 ? "" : "s"}`,
    `${corrected ? "Rate" : "Edge probability"} ${figure(cell.rate)} ± ${figure(cell.error)}`,
    `${figure(cell.rate / fit.overall_rate)} times the whole graph's`,
  ];
}

function listenToMap() {
  const canvas = byId("map");
  const placesAt = (event) => {
    const [x, y] = mapAxes();
    return [y.place(event.offsetY), x.place(event.offsetX)];
  };
  const selection = (event) => placesAt(event).map((place, side) => {
    const start = map.drag ? map.drag[side] : place;
    return [Math.min(start, place), Math.max(start, place) + 1];
  });
  const leave = () => {
    map.drag = null;
    hideTip();
    outline();
  };
  canvas.addEventListener("pointerdown", (event) => {
    map.drag = placesAt(event);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    outline(...selection(event));
    showTip(event, describeCell(...placesAt(event).map((place) => map.order[place])));
  });
  canvas.addEventListener("pointerup", (event) => {
    const ranges = selection(event);
    map.drag = null;
    if (ranges.some(([first, end]) => end - first > 1)) viewMap(...ranges);
  });
  canvas.addEventListener("pointerleave", leave);
  canvas.addEventListener("dblclick", () => viewMap());
  byId("map-reset").addEventListener("click", () => viewMap());
  byId("map-order").addEventListener("change", arrangeMap);
  byId("map-width").addEventListener("change", arrangeMap);
  window.addEventListener("resize", drawMap);
}

function findOnMap(block) {
  const shown = Math.min(view.shown, 25);
  const place = map.places[block];
  const first = clamp(place - (shown >> 1), 0, view.shown - shown);
  viewMap([first, first + shown]);
  outline([place, place + 1], [place, place + 1]);
  byId("map").scrollIntoView({ block: "center" });
}

function showMap() {
  const cells = readCells();
  map.cells = cells;
  map.cellAt = new Map(cells.map((cell) => [cell.from * view.shown + cell.to, cell]));
  const [paleRate, darkRate] = rateRange();
  Object.assign(map, { paleRate, darkRate });
  const stops = RAMP.map((colour) => `rgb(${colour.join()})`).join();
  const marks = [paleRate, Math.sqrt(paleRate * darkRate), darkRate].map(shownRate);
  if (cells.some((cell) => cell.rate > 0 && cell.rate < paleRate)) marks[0] = `≤${marks[0]}`;
  if (cells.some((cell) => cell.rate > darkRate)) marks[2] = `≥${marks[2]}`;
  byId("legend-title").textContent = corrected ? "Edges, against chance" : "Edge probability";
  byId("legend").replaceChildren(
    element("div", { class: "ramp", style: `background: linear-gradient(to right, ${stops})` }),
    element("div", { class: "marks" }, ...marks.map((mark) => element("span", {}, mark))));
  byId("map-note").textContent = [
    corrected && "1× is what the nodes' degrees alone would give.",
    fit.directed && "Edges go from the row's block to the column's.",
    fit.counted && "Edges are counted between the blocks' members.",
    hasTree() && "The tree shows how the levels above group the blocks.",
    "The scale is logarithmic.",
    view.level.least_rate
      ? `To keep this page small, cells below ${shownRate(view.level.least_rate)} are left white.`
      : "White cells have no edges.",
    cells.some((cell) => cell.rate === null) && "Grey cells have no pair of nodes.",
  ].filter(Boolean).join(" ");
  byId("map-controls").hidden = view.shown === 1;
  byId("map-order-label").hidden = !hasTree();
  arrangeMap();
}
