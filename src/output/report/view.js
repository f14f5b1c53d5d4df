// What the map and the tables show, and the ways to change it. The address keeps it, so the
// browser's Back button and bookmarks work.

// The blocks of `level` that lie in `rowScope` and in `columnScope`, each a block above or null for
// the whole graph. `top` is the level from whose whole the reader came down. showView adds the
// list of those `blocks`, the map's `rows` and `columns`, and the `links` between the two.
const view = {};

const wholeLevel = (level) =>
  ({ level, top: level, rowScope: null, columnScope: null, selected: null });

// The block that the card and the table of members describe, or null.
const focusOf = ({ selected, rowScope, columnScope }) =>
  selected || (rowScope === columnScope ? rowScope : null);

function addressOf({ level, top, rowScope, columnScope, selected }) {
  const code = (block) => (block ? `${block.level}.${block.number}` : "");
  return `#${[level, top, code(rowScope), code(columnScope), code(selected)].join("/")}`;
}

// Any address that is not one of ours gives the opening view.
function placeAt(address) {
  const parts = address.slice(1).split("/");
  const [level, top] = parts.map((part) => levels.findIndex((_, at) => String(at) === part));
  const [rowScope, columnScope, selected] = [2, 3, 4].map((at) => {
    const [own, number] = (parts[at] || "none").split(".").map(Number);
    return (levels[own] && blockNumbered(number, own)) || null;
  });
  const scoped = rowScope && columnScope && rowScope.level === columnScope.level &&
    level < rowScope.level && rowScope.level <= top;
  if (!(level >= 0)) return wholeLevel(fit.overview);
  return {
    ...(scoped ? { level, top, rowScope, columnScope } : wholeLevel(level)),
    selected: selected && selected.level === level ? selected : null,
  };
}

function showView(place) {
  const { level, rowScope, columnScope } = place;
  const rows = blocksWithin(rowScope, level);
  const columns = rowScope === columnScope ? rows : blocksWithin(columnScope, level);
  const blocks = rows === columns ? rows : rows.concat(columns);
  const lists = twoMode ? twoModeLists(rows, columns, place) : { rows, columns };
  const links = linksAmong(lists.rows, lists.columns, level);
  Object.assign(view, place, lists, { blocks, links });
  hideTip();
  showToolbar();
  showCard();
  showMap();
  showLeftOut();
  showBlocks();
  showLinks();
  showMembers();
  showLevels();
}

// Brings a part of the page under the toolbar, unless it is there already.
function bringIntoView(id) {
  const top = byId(id).getBoundingClientRect().top - byId("toolbar").offsetHeight - 8;
  if (top < -1 || top > window.innerHeight / 4) window.scrollBy(0, top);
}

// The section that the reader works in stays where it is, and so does the focus.
function visit(place) {
  const active = document.activeElement;
  const part = active.closest("section, #toolbar");
  const sections = [...byId("explorer").querySelectorAll("section")];
  const anchor = sections.includes(part) ? part : sections.find((section) =>
    section.getBoundingClientRect().bottom > window.innerHeight / 3) || sections[0];
  const before = anchor.getBoundingClientRect().top;
  showView(place);
  if (window.location.hash !== addressOf(view)) window.location.hash = addressOf(view);
  window.scrollBy(0, anchor.getBoundingClientRect().top - before);
  if (part && (!active.isConnected || active.disabled)) {
    const next = ["[aria-current] button, [aria-pressed=true]", "tbody button", "canvas"]
      .map((selector) => part.querySelector(selector)).find(Boolean);
    (next || byId("map")).focus({ preventScroll: true });
  }
}

// The first level down that divides one of the blocks, or else the finest that the page has.
function levelThatDivides(blocks) {
  const counts = (level) => blocks.map((block) => blocksWithin(block, level).length);
  let level = blocks[0].level - 1;
  while (level > 0 && Math.max(...counts(level)) === 1 && Math.min(...counts(level - 1))) level--;
  return level;
}

const canOpen = (block) => Boolean(block.children);

function openBlocks(row, column = row) {
  if (!canOpen(row) || !canOpen(column)) {
    visit({ ...view, selected: row });
    bringIntoView("map-section");
    return;
  }
  const level = levelThatDivides([row, column]);
  visit({ level, top: view.top, rowScope: row, columnScope: column, selected: null });
}

// The nearest two ancestors that hold more than these two blocks do, or null if there are none up
// to level `top`. Either two may be the same.
function scopesAround(row, column, top) {
  for (let a = row.parent, b = column.parent; a && a.level <= top; a = a.parent, b = b.parent) {
    if (a.members > row.members || b.members > column.members) {
      return { rowScope: a, columnScope: b };
    }
  }
  return null;
}

// The place from which a reader opens these blocks.
function placeAbove(row, column, top) {
  const scopes = scopesAround(row, column, top);
  const level = scopes ? scopes.rowScope.level - 1 : top;
  return { ...wholeLevel(top), ...scopes, level, selected: ancestorAt(row, level) };
}

function goToBlock(block) {
  const top = Math.max(view.top, fit.overview);
  const scopes = scopesAround(block, block, top);
  if (view.blocks.length <= MOST_MAPPED && view.blocks.includes(block)) {
    visit({ ...view, selected: block });
  } else {
    visit({ ...wholeLevel(block.level), ...(scopes && { top, ...scopes }), selected: block });
  }
  bringIntoView("map-section");
}

const canGoUp = () => Boolean(view.rowScope) || view.level + 1 < levels.length;

function goUp() {
  const { level, top, rowScope, columnScope, selected } = view;
  if (rowScope) visit(placeAbove(rowScope, columnScope, top));
  else if (canGoUp()) visit({ ...wholeLevel(level + 1), selected: selected && selected.parent });
}

// Stays within the blocks that are open, if they reach that high.
function goToLevel(level) {
  const selected = view.selected && level >= view.level ? ancestorAt(view.selected, level) : null;
  if (view.rowScope && level < view.rowScope.level) visit({ ...view, level, selected });
  else visit({ ...wholeLevel(level), selected: selected || ancestorAt(view.rowScope, level) });
}

// A block's number, which leads to it if the page lists it.
function blockLink(number, level) {
  const block = blockNumbered(number, level);
  if (!block) return String(number);
  const title = `Go to ${blockName(block)}`;
  return button({ class: "link", title }, () => goToBlock(block), String(number));
}

function followAddress() {
  showView(placeAt(window.location.hash));
  window.addEventListener("hashchange", () => {
    const place = placeAt(window.location.hash);
    if (addressOf(place) !== addressOf(view)) showView(place);
  });
}
