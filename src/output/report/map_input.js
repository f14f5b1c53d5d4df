// The map's answers to the pointer and the keyboard.

const DRAG_PIXELS = 5;

const cursorBlocks = () => map.cursor.map((place, side) => map.sides[side].blocks[place]);
const cursorRanges = () => map.cursor.map((place) => [place, place + 1]);

// A label stands for its block's own cell, where the map has one. Returns the blocks pointed at.
function pointAt({ offsetX, offsetY }) {
  const [y, x] = map.axes;
  const onRow = offsetY >= y.start;
  const onColumn = offsetX >= x.start && offsetX < x.start + x.length;
  map.cursor = [y.place(offsetY), x.place(offsetX)];
  if (onRow === onColumn) return onRow ? cursorBlocks() : null;
  const [own, other] = onRow ? [0, 1] : [1, 0];
  const block = cursorBlocks()[own];
  const place = map.sides[other].places[block.position];
  if (inSight(map.sides[other], place)) map.cursor[other] = place;
  return [block, block];
}

function listenToPointer(canvas) {
  let start = null;
  const dragged = (event) => start &&
    Math.hypot(event.offsetX - start.offsetX, event.offsetY - start.offsetY) > DRAG_PIXELS;
  const dragRanges = (event) => ["offsetY", "offsetX"].map((key, side) => {
    const ends = [start, event].map((point) => map.axes[side].place(point[key]));
    return [Math.min(...ends), Math.max(...ends) + 1];
  });
  const leave = () => {
    hideTip();
    outline();
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    start = { offsetX: event.offsetX, offsetY: event.offsetY };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const blocks = pointAt(event);
    if (dragged(event)) {
      hideTip();
      outline(dragRanges(event));
    } else if (blocks) {
      outline(cursorRanges());
      showTip(event, describeCell(...blocks));
    } else {
      leave();
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    const blocks = start && pointAt(event);
    if (dragged(event)) zoomMap(dragRanges(event));
    else if (blocks) openBlocks(...blocks);
    start = null;
  });
  canvas.addEventListener("pointercancel", () => { start = null; });
  for (const type of ["pointerleave", "blur"]) canvas.addEventListener(type, leave);
}

// The tip waits for a frame, since a scroll that brings the cell into sight would hide it.
function showCursor() {
  const canvas = byId("map");
  const point = () => {
    const box = canvas.getBoundingClientRect();
    const [down, across] = map.axes.map((axis, side) => axis.middle(map.cursor[side]));
    return { clientX: box.left + across, clientY: box.top + down };
  };
  const { clientY } = point();
  if (clientY < byId("toolbar").offsetHeight || clientY > window.innerHeight) {
    window.scrollBy(0, canvas.getBoundingClientRect().top - byId("toolbar").offsetHeight - 8);
  }
  outline(cursorRanges());
  byId("map-speech").textContent = describeCell(...cursorBlocks()).join(". ");
  map.awaitedFrame = requestAnimationFrame(() =>
    document.activeElement === canvas && showTip(point(), describeCell(...cursorBlocks())));
}

function moveCursor(...steps) {
  map.cursor = map.sides.map(({ blocks }, side) =>
    clamp(map.cursor[side] + steps[side], 0, blocks.length - 1));
  if (!map.sides.every((side, at) => inSight(side, map.cursor[at]))) zoomBy(1);
}

function zoomBy(factor) {
  zoomAround(map.sides.map(({ first, end }) => Math.max(Math.ceil((end - first) * factor), 2)));
}

const MAP_KEYS = new Map([
  ["ArrowUp", () => moveCursor(-1, 0)],
  ["ArrowDown", () => moveCursor(1, 0)],
  ["ArrowLeft", () => moveCursor(0, -1)],
  ["ArrowRight", () => moveCursor(0, 1)],
  ["PageUp", () => moveCursor(-10, -10)],
  ["PageDown", () => moveCursor(10, 10)],
  ["Home", () => moveCursor(-Infinity, -Infinity)],
  ["End", () => moveCursor(Infinity, Infinity)],
  ["Enter", () => openBlocks(...cursorBlocks())],
  [" ", () => openBlocks(...cursorBlocks())],
  ["Backspace", () => goUp()],
  ["+", () => zoomBy(0.5)],
  ["=", () => zoomBy(0.5)],
  ["-", () => zoomBy(2)],
]);

function listenToMap() {
  const canvas = byId("map");
  listenToPointer(canvas);
  canvas.addEventListener("keydown", (event) => {
    cancelAnimationFrame(map.awaitedFrame);
    if (!MAP_KEYS.has(event.key) || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    MAP_KEYS.get(event.key)();
    showCursor();
  });
  canvas.addEventListener("keyup", (event) => event.key === "Tab" && showCursor());
  byId("map-colour").append(...Object.entries(MEASURES).map(([value, { name }]) =>
    element("option", { value }, name)));
  byId("map-colour").value = (fit.weight_law && "weight") || (corrected ? "chance" : "density");
  for (const id of ["map-colour", "map-order", "map-width"]) {
    byId(id).addEventListener("change", showMap);
  }
  byId("map-reset").addEventListener("click", () => {
    zoomMap();
    canvas.focus({ preventScroll: true });
  });
  window.addEventListener("resize", drawMap);
  window.addEventListener("beforeprint", () => outline());
}
