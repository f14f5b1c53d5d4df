// What the current view leaves out, and where to get it.

const isComplete = () => !view.rows.length || [view.rows, view.columns].every((blocks) =>
  blocks.every((block) => circleOf(block) === circleOf(view.rows[0])));

function showLeftOut() {
  const { level, blocks, rowScope, columnScope } = view;
  const scopes = [...new Set([rowScope, columnScope])];
  const missing = sum(scopes.map((scope) => (scope ? scope.members : fit.nodes))) -
    sum(blocks.map((block) => block.members));
  const unopened = level > 0 && blocks.some((block) => !canOpen(block));
  const mapped = new Set([...map.sides[0].blocks, ...map.sides[1].blocks]).size;
  const source = fit.spelt.flags
    ? `\`sbm-export --links${nested ? ` --level ${level}` : ""}\` prints`
    : "The fit's table of links has";
  byId("left-out").replaceChildren(...paragraphs([
    missing > 0 && "To stay small, this page leaves out the smallest blocks, which here hold " +
      `${counted(missing, "node")}. fit.json has every block of every level.`,
    unopened && "Some of these blocks do not open, since this page leaves out their small parts. " +
      "hierarchy.tsv lists those, and fit.json has their figures.",
    describeOpposite(),
    blocks.some((block) => !marksOf(block)) && "To stay small, this page leaves out the " +
      "descriptions of some blocks. descriptions.tsv has them all.",
    map.sides.some((side) => side.isCut) && `The map has only the ${whole(mapped)} largest of ` +
      "these blocks. Open a block of a higher level to see all that lie in it.",
    !isComplete() && "To stay small, this page leaves out the grey cells, each of which has " +
      `fewer than ${whole(fit.cells[level].least)} edges. ${source} them all.`,
  ]));
}
