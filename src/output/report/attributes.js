// What the attributes say of the blocks, from fit.json's `attributes` and output/figures/marks.c.

// Below this AMI, a level is not said to follow a column. The closing summary has the same.
const LEAST_FOLLOWED = 0.05;

const attributeColumns = Object.entries(fit.attributes || {})
  .filter(([, { kind }]) => kind !== "names")
  .map(([name, column]) => ({ name, best: Math.max(...column.ami), ...column }))
  .sort((a, b) => b.best - a.best);

function readMarks(level) {
  const { least, columns, values } = fit.marks;
  const packed = new Unpacker(fit.marks.from_top[levels.length - 1 - level.number]);
  const readValue = () => {
    const [index, nodes] = [packed.count() - 1, packed.count()];
    return index < 0 ? null
      : { name: `${columns[values[2 * index]]} ${values[2 * index + 1]}`, nodes };
  };
  const readMean = () => ({ name: `mean ${columns[packed.count()]}`, mean: packed.real() });
  level.marks = level.blocks.map((block) => {
    const marks = block.members >= least && [...packed.list(readValue), ...packed.list(readMean)];
    return marks && !marks.includes(null) ? marks : null;
  });
}

// Each mark in words, as descriptions.tsv has them. Null if the page leaves them out.
function marksOf(block) {
  if (!attributeColumns.length) return [];
  const level = levels[block.level];
  if (!level.marks) readMarks(level);
  const share = (nodes) =>
    Math.min(Math.round(100 * nodes / block.members), nodes < block.members ? 99 : 100);
  return level.marks[block.position] && level.marks[block.position].map(({ name, nodes, mean }) =>
    (nodes ? `${name}, ${share(nodes)}%` : `${name} ${mean === null ? "beyond range" : mean}`));
}

const descriptionOf = (block) => (marksOf(block) || []).join("; ");

function descriptionItems(block) {
  const marks = marksOf(block);
  const aside = (text) => [element("span", { class: "note" }, text)];
  if (!marks) return aside("(in descriptions.tsv)");
  return !marks.length ? aside("no value stands out") : marks.flatMap((mark, at) =>
    [element("span", { class: "mark" }, usersText(mark), at + 1 < marks.length ? ";" : ""), " "]);
}

const descriptionColumns = (heading, blockOf) => (!attributeColumns.length ? []
  : [wordsColumn(heading, (row) => descriptionOf(blockOf(row)),
    (row) => descriptionItems(blockOf(row)), "description")]);

function describeAttributes() {
  if (!attributeColumns.length || fit.blocks === 1) return false;
  const followed = attributeColumns.filter(({ best }) => best >= LEAST_FOLLOWED).slice(0, 3);
  if (!followed.length) return "The blocks follow none of the attributes more than by chance.";
  const words = followed.flatMap(({ name, ami, best }, at) => [
    ["The blocks follow ", " most closely, then ", " and "][at],
    element("b", {}, usersText(name)),
    ` (${best.toFixed(2)}${nested ? ` at level ${ami.indexOf(best)}` : ""})`,
  ]);
  return [...words, ", on a scale where 0 is chance and 1 the same groups."];
}

function showAttributes() {
  byId("attributes-section").hidden = !attributeColumns.length;
  if (!attributeColumns.length) return;
  const score = (value) => value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−");
  const levelColumns = levels.map(({ number }) =>
    barColumn(nested ? `Level ${number}` : "AMI", (column) => column.ami[number], score, 1));
  const columns = [
    wordsColumn("Attribute", (column) => column.name),
    numberColumn("Values", (column) => (column.kind === "classes" ? column.values : null),
      (values) => (values === null ? "measured" : whole(values))),
    numberColumn("Missing", (column) => column.missing / fit.nodes, percent),
    ...levelColumns,
    ...(nested ? [numberColumn("Best", (column) => column.best, score)] : []),
  ];
  new LongTable("attributes", columns, attributeColumns,
    { noun: "attribute", file: "attributes", sortBy: columns[columns.length - 1] });
}
