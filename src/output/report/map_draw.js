// Draws the map: its cells, their labels, and the levels above as a tree beside the rows.

const LEFT_OUT_GREY = [226, 229, 234];
const WHITE = [255, 255, 255];
const STRETCH = 1.25; // the most that a square map is out of shape
const LEAST_LABELLED = 7.5;
const mapFont = (size) => `${size}px system-ui, sans-serif`;
const labelFont = (room) => mapFont(clamp(0.85 * room, 8, 12));

// From a place along one side of the map to a pixel, and back.
function mapAxis({ offsets, first, end }, start, length) {
  const scale = length / (offsets[end] - offsets[first]);
  const pixel = (place) => start + (offsets[place] - offsets[first]) * scale;
  const place = (at) => {
    let found = first;
    while (found + 1 < end && pixel(found + 1) <= at) found++;
    return found;
  };
  const room = (at) => pixel(at + 1) - pixel(at);
  const middle = (at) => pixel(at) + room(at) / 2;
  return { first, end, start, length, pixel, place, room, middle };
}

const inSight = (side, place) => place >= side.first && place < side.end;

// Calls back with each link that is in sight: its index, row and column.
function eachCellInSight(take) {
  const [rows, columns] = map.sides;
  const offer = (at, from, to) => {
    const row = rows.places[from.position];
    const column = columns.places[to.position];
    if (inSight(rows, row) && inSight(columns, column)) take(at, row, column);
  };
  map.links.forEach(({ from, to }, at) => {
    offer(at, from, to);
    if (!fit.directed && from !== to) offer(at, to, from);
  });
}

// Goes pixel by pixel, since a call for each of a million cells is slow. Where cells share a pixel,
// the darkest shows.
function drawCells(pen, grain) {
  const [down, across] = map.axes.map((axis, side) => {
    const edge = (place) => Math.round((axis.pixel(place) - axis.start) * grain);
    const size = edge(axis.end);
    const spans = map.sides[side].blocks.map((_, place) => {
      const [low, high] = [Math.min(edge(place), size - 1), edge(place + 1)];
      return [low, Math.max(high - (high - low > 12 * grain), low + 1)];
    });
    const circles = new Array(size);
    for (let place = axis.first; place < axis.end; place++) {
      circles.fill(circleOf(map.sides[side].blocks[place]), spans[place][0], edge(place + 1) + 1);
    }
    return { size, spans, circles };
  });
  const shades = new Int8Array(down.size * across.size).fill(-1);
  eachCellInSight((at, row, column) => {
    for (let y = down.spans[row][0]; y < down.spans[row][1]; y++) {
      for (let x = across.spans[column][0]; x < across.spans[column][1]; x++) {
        shades[y * across.size + x] = Math.max(shades[y * across.size + x], map.shades[at]);
      }
    }
  });
  const word = (colour) => new Uint32Array(Uint8Array.of(...colour, 255).buffer)[0];
  const [white, grey, ...palette] = [WHITE, LEFT_OUT_GREY, ...PALETTE].map(word);
  const image = pen.createImageData(across.size, down.size);
  const pixels = new Uint32Array(image.data.buffer);
  for (let y = 0, at = 0; y < down.size; y++) {
    for (let x = 0; x < across.size; x++, at++) {
      const blank = down.circles[y] === across.circles[x] ? white : grey;
      pixels[at] = shades[at] < 0 ? blank : palette[shades[at]];
    }
  }
  pen.putImageData(image, Math.round(map.axes[1].start * grain), map.axes[0].start * grain);
}

function drawValues(pen) {
  const [y, x] = map.axes;
  if (x.length / (x.end - x.first) < 10) return;
  pen.textAlign = "center";
  eachCellInSight((at, row, column) => {
    if (x.room(column) < 42 || y.room(row) < 18) return;
    pen.font = mapFont(x.room(column) > 80 ? 14 : 11);
    pen.fillStyle = map.shades[at] > 0.57 * SHADES ? "#fff" : "#1c2430";
    pen.fillText(map.measure.format(map.measure.value(map.links[at])), x.middle(column),
      y.middle(row), x.room(column) - 4);
  });
}

// Drops the last parts of a caption until it fits, and then the last letters of the first.
function cutToWidth(pen, parts, width) {
  if (parts.length > 1 && pen.measureText(parts.join("; ")).width > width) {
    return cutToWidth(pen, parts.slice(0, -1), width);
  }
  const letters = [...parts.join("; ")];
  let kept = letters.length;
  const shown = () => letters.slice(0, kept).join("") + (kept < letters.length ? "…" : "");
  while (kept > 0 && pen.measureText(shown()).width > width) kept -= Math.ceil(kept / 16);
  return shown();
}

// What stands beside a block's row, after its number.
function rowCaption(block) {
  const names = fit.named.names ? namedIn(block).slice(0, 3).map(nameOf) : [];
  return [marksOf(block) || [], names, [counted(block.members, "node")]]
    .find((parts) => parts.length);
}

// Rows too thin for a line of text have only their numbers, in two or three lanes.
function drawRowLabels(pen, numberWidth, captionWidth) {
  const [y, x] = map.axes;
  const thin = y.room(y.first) < LEAST_LABELLED && byId("map-width").value === "equal";
  const lanes = thin && captionWidth ? Math.min(Math.ceil(10 / y.room(y.first)), 3) : 1;
  for (let place = y.first; place < y.end; place++) {
    if (lanes * y.room(place) < LEAST_LABELLED) continue;
    const block = map.sides[0].blocks[place];
    const right = x.start + x.length + numberWidth * (1 + (place - y.first) % lanes);
    pen.font = labelFont(lanes * y.room(place));
    pen.textAlign = "right";
    pen.fillStyle = "#1c2430";
    pen.fillText(block.number, right, y.middle(place));
    if (lanes > 1 || !captionWidth) continue;
    pen.textAlign = "left";
    pen.fillStyle = "#566170";
    pen.fillText(cutToWidth(pen, rowCaption(block), captionWidth - 8), right + 8, y.middle(place));
  }
}

function drawColumnLabels(pen, numberWidth) {
  const [y, x] = map.axes;
  pen.fillStyle = "#1c2430";
  for (let place = x.first; place < x.end; place++) {
    if (x.room(place) < LEAST_LABELLED) continue;
    const upright = x.room(place) >= numberWidth;
    pen.save();
    pen.font = labelFont(x.room(place));
    pen.translate(x.middle(place), y.start - (upright ? 10 : 4));
    pen.rotate(upright ? 0 : -Math.PI / 2);
    pen.textAlign = upright ? "center" : "left";
    pen.fillText(map.sides[1].blocks[place].number, 0, 0);
    pen.restore();
  }
}

// The levels between the one shown and the block that is open.
const treeHeight = () => (view.rowScope ? view.rowScope.level : levels.length) - view.level;

// Each level up joins the neighbouring branches that have the same parent.
function drawTree(pen) {
  const [y, { start }] = map.axes;
  let branches = map.sides[0].blocks
    .map((block, place) => ({ block, x: start - 3, y: y.middle(place) })).slice(y.first, y.end);
  pen.beginPath();
  for (let up = 1; up <= treeHeight(); up++) {
    const x = start - 3 - (start - 5) * up / treeHeight();
    const joined = [];
    for (const branch of branches) {
      const last = joined[joined.length - 1];
      if (last && last.block === branch.block.parent) last.bottom = branch.y;
      else joined.push({ block: branch.block.parent, x, top: branch.y, bottom: branch.y });
      pen.moveTo(branch.x, branch.y);
      pen.lineTo(x, branch.y);
    }
    for (const branch of joined) {
      pen.moveTo(x, branch.top);
      pen.lineTo(x, branch.bottom);
      branch.y = (branch.top + branch.bottom) / 2;
    }
    branches = joined;
  }
  pen.strokeStyle = "#7d8896";
  pen.lineWidth = y.end - y.first > 150 ? 0.5 : 1;
  pen.stroke();
}

// The whole map fits in the window, under the toolbar.
function drawMap() {
  const canvas = byId("map");
  if (canvas.hidden) return;
  const grain = Math.ceil(window.devicePixelRatio);
  const room = Math.max(canvas.parentElement.clientWidth, 200);
  const numberWidth = 6 + 8 * String(levels[view.level].count - 1).length;
  const captionWidth = room < 560 ? 0 : (fit.attributes && Math.round(room / 3.6)) || 100;
  const left = map.byTree ? Math.round(Math.min(room / 10, 18 * treeHeight())) : 1;
  const top = Math.max(numberWidth, 22);
  const [rows, columns] = map.sides.map(({ first, end }) => Math.max(end - first, 2));
  const largestCell = 50 + 240 / Math.max(rows, columns);
  const widest = Math.min(room - left - numberWidth - captionWidth, columns * largestCell);
  const tallest = Math.min(rows * largestCell,
    Math.max(window.innerHeight - byId("toolbar").offsetHeight - top - 18, 160));
  const height = Math.floor(Math.min(tallest, STRETCH * widest * Math.max(rows / columns, 1)));
  const width = Math.floor(Math.min(widest, STRETCH * height * Math.max(columns / rows, 1)));
  map.axes = [mapAxis(map.sides[0], top, height), mapAxis(map.sides[1], left, width)];
  canvas.style.width = `${room}px`;
  canvas.width = room * grain;
  canvas.height = (top + height + 2) * grain;

  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.scale(grain, grain);
  pen.textBaseline = "middle";
  drawCells(pen, grain);
  drawValues(pen);
  drawRowLabels(pen, numberWidth, captionWidth && room - left - width - numberWidth);
  drawColumnLabels(pen, numberWidth);
  pen.strokeStyle = "#c8ccd2";
  pen.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
  if (map.byTree) drawTree(pen);
  map.picture = pen.getImageData(0, 0, canvas.width, canvas.height);
  outline();
}

// Marks a range of places on each side, or by default the chosen block.
function outline(ranges) {
  if (byId("map").hidden) return;
  const pen = byId("map").getContext("2d");
  const [y, x] = map.axes;
  const [down, across] = map.sides.map((side, at) => {
    const place = view.selected ? side.places[view.selected.position] : -1;
    const range = ranges ? ranges[at] : inSight(side, place) && [place, place + 1];
    return range && range.map(map.axes[at].pixel);
  });
  pen.putImageData(map.picture, 0, 0);
  pen.fillStyle = "rgb(214 108 0 / 14%)";
  if (down) pen.fillRect(x.start, down[0], byId("map").clientWidth, down[1] - down[0]);
  if (across) pen.fillRect(across[0], 0, across[1] - across[0], y.start + y.length);
  pen.strokeStyle = "#d66c00";
  pen.lineWidth = 2;
  if (down && across) pen.strokeRect(across[0], down[0], across[1] - across[0], down[1] - down[0]);
}
