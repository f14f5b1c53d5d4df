// The nodes that the page names, from output/figures/nodes.c, and the table of a block's members.

const FIRST_MEMBERS = 15;

// The best-connected first. Each has the finest `block` that is listed of those that it lies in.
let namedNodes = [];

function readNodes() {
  const packed = new Unpacker(fit.named.packed);
  const nodes = fit.named.ids.map((id, at) => {
    const code = packed.count() - 1;
    const block =
      code >= 0 && levels[code % levels.length].blocks[Math.floor(code / levels.length)];
    const name = fit.named.names && fit.named.names[at];
    const [degree, probability] = [packed.count(), packed.probability()];
    return { id, name, block, degree, probability, stability: fit.runs && packed.probability() };
  });
  namedNodes = nodes.filter((node) => node.block).sort((a, b) => b.degree - a.degree);
}

function namedIn(block) {
  if (!block) return namedNodes;
  const level = levels[block.level];
  if (!level.hasNames) {
    for (const node of namedNodes.filter((each) => each.block.level <= block.level)) {
      const home = ancestorAt(node.block, block.level);
      home.named = home.named || [];
      home.named.push(node);
    }
    level.hasNames = true;
  }
  return block.named || [];
}

const STABILITY = "the share of the other runs that put a node in the matching block" +
  (nested ? " of level 0" : "");

// A block's mean stability needs all its members.
const hasBlockStability = () => Boolean(fit.runs) && namedNodes.length === fit.nodes;
const stabilityOf = (block) =>
  ratio(sum(namedIn(block).map((node) => node.stability)), block.members);

const nameOf = (node) => node.name || node.id;
const memberItem = (node) => listItem(usersText(nameOf(node)), whole(node.degree));

// An exact match of the id or the name, or else the best-connected node whose name holds the text.
function findNode(text) {
  const wanted = text.toLowerCase();
  return [
    (node) => node.id === text,
    (node) => nameOf(node).toLowerCase() === wanted,
    (node) => /\D/.test(text) && nameOf(node).toLowerCase().includes(wanted),
  ].reduce((found, matches) => found || namedNodes.find(matches), null);
}

function homeColumn(level) {
  const number = ({ block }) => (block.level <= level ? ancestorAt(block, level).number : null);
  return numberColumn(nested ? `Block of level\u00a0${level}` : "Block", number,
    (value) => (value === null ? "–" : blockLink(value, level)));
}

function showMembers() {
  const focus = focusOf(view);
  const scopes = focus ? [focus] : [...new Set([view.rowScope, view.columnScope])];
  const nodes = scopes.flatMap(namedIn);
  const all = sum(scopes.map((scope) => (scope ? scope.members : fit.nodes)));
  const degree = numberColumn("Degree", (node) => node.degree);
  const columns = [
    wordsColumn("Node", (node) => node.id),
    fit.named.names && wordsColumn("Name", (node) => node.name),
    degree,
    ...[...new Set([view.level, 0])].map(homeColumn),
    uncertain && numberColumn("Probability", (node) => node.probability, percent),
    fit.runs && numberColumn("Stability", (node) => node.stability, percent),
  ].filter(Boolean);
  byId("members-title").textContent =
    scopes[0] ? `The members of ${focus ? blockName(focus) : scopeName()}` : "The nodes";
  byId("members-note").textContent = sentences(
    nodes.length < all && `To stay small, this page names ${whole(nodes.length)} of these ` +
      `${counted(all, "node")}, taking the best-connected of each block. memberships.tsv has ` +
      `them all${nested ? ", and hierarchy.tsv the blocks above theirs" : ""}.`,
    uncertain && nodes.length > 0 &&
      `The probability is of the node's block${nested ? " of level 0" : ""}, and ${AS_GIVEN}.`,
    fit.runs && nodes.length > 0 && `Stability is ${STABILITY}.`);
  byId("members").hidden = !nodes.length;
  new LongTable("members", columns, nodes, {
    noun: "node", file: "members", sortBy: degree, firstRows: focus ? PAGE_ROWS : FIRST_MEMBERS,
  });
}
