// The blocks that the page lists, from output/figures/blocks.c. A level's `blocks` are in the
// tree's order, and a block's `position` is its index there.

const levels = fit.by_level;

const readPartners = (packed, block) => (block.members < fit.least_partnered ? null
  : packed.list(() => ({ number: packed.count(), edges: packed.count() })));

// Each gives a block the property of its name, if the level has that column.
const COLUMN_READERS = {
  number: (packed) => packed.count(),
  left: (packed) => packed.count() === 1,
  members: (packed) => packed.count(),
  out: (packed) => packed.count(),
  in: (packed) => packed.count(),
  inside: (packed) => packed.count(),
  certainty: (packed) => packed.probability(),
  weight: (packed) => packed.real(),
  weight_inside: (packed) => packed.real(),
  partners: readPartners,
  in_partners: readPartners,
};

function readLevel(level, number) {
  level.number = number;
  level.blocks = [];
  for (let position = 0; position < level.listed; position++) {
    level.blocks.push({ level: number, position, parent: null, children: null, named: null });
  }
  for (const [name, read] of Object.entries(COLUMN_READERS)) {
    if (!(name in level.columns)) continue;
    const packed = new Unpacker(level.columns[name]);
    for (const block of level.blocks) block[name] = read(packed, block);
  }
}

function joinToParents(level) {
  const packed = new Unpacker(level.columns.parent);
  let position = 0;
  for (const block of level.blocks) {
    position += packed.count();
    const parent = levels[level.number + 1].blocks[position];
    block.parent = parent;
    parent.children = parent.children || [];
    parent.children.push(block);
  }
}

function readTree() {
  levels.forEach(readLevel);
  levels.slice(0, -1).forEach(joinToParents);
}

// Undefined if the page does not list it.
function blockNumbered(number, levelNumber) {
  const level = levels[levelNumber];
  level.byNumber = level.byNumber || new Map(level.blocks.map((block) => [block.number, block]));
  return level.byNumber.get(number);
}

// Null stands for the whole graph, above every level.
function ancestorAt(block, level) {
  return block && block.level < level ? ancestorAt(block.parent, level) : block;
}

function blocksWithin(scope, level) {
  if (!scope) return levels[level].blocks;
  let blocks = [scope];
  for (let above = scope.level; above > level; above--) {
    blocks = blocks.flatMap((block) => block.children || []);
  }
  return blocks;
}

const inward = (block) => (fit.directed ? block.in : block.out);
const shareInside = (block) =>
  ratio(2 * block.inside, block.out + (fit.directed ? block.in : 0));
const blockName = (block) => `block ${block.number}${nested ? ` of level ${block.level}` : ""}`;
