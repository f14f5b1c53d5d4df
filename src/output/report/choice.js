// Why this model and this number of blocks.

const CRITERIA = { description_length: "description length", penalised_bound: "likelihood" };

const bestOf = (rows) => rows.reduce((best, row) => (row.score < best.score ? row : best), rows[0]);
const bestUnder = (model) => bestOf(fit.candidates.filter((row) => row.model === model));
const isAllowed = (row) =>
  fit.options.nested ||
  (row.blocks >= fit.options.min_blocks && row.blocks <= fit.options.max_blocks);

function candidateSeries() {
  return Object.keys(MODEL_NAMES).flatMap((model) => Object.keys(CRITERIA).map((criterion) => ({
    rows: fit.candidates.filter((row) => row.model === model && row.criterion === criterion)
      .sort((a, b) => a.blocks - b.blocks),
    name: `${capitalised(MODEL_NAMES[model])}, ${CRITERIA[criterion]}`,
    style: (model === "bernoulli" ? "orange" : "blue") +
      (criterion === "penalised_bound" ? " hollow" : ""),
  })));
}

// Why the lowest score is not this fit's, where that is so.
function describeRivals() {
  const own = bestUnder(fit.model);
  if (!own || isAllowed(own)) return [];
  return [
    `On its way, the search met a better score at ${counted(own.blocks, "block")}, which \`-k\` ` +
    "did not allow.",
  ];
}

function describeCredit() {
  if (fit.options.model !== "auto" || !bestUnder("degree-corrected")) return "";
  return " To compare the models, the degree-corrected scores are credited with the knowledge " +
    "that no edge repeats, so they are lower than that model's description length.";
}

function describeChoice() {
  const { options } = fit;
  // Only the search's scores compare with each other: see describeCredit.
  const lengths = fit.candidates.filter((row) =>
    row.model === fit.model && row.criterion === "description_length");
  const single = lengths.find((row) => row.blocks === 1);
  const best = bestOf(lengths.filter(isAllowed));
  const saved = single && best ? single.score - best.score : 0;
  let blocks = `The number of blocks, ${whole(fit.blocks)}, was given.`;
  if (skippedSearch) {
    blocks = `The fit took the blocks given to ${option("init")}, without a search.`;
  }
  if (options.nested) {
    blocks = `The search had no limit, and chose ${counted(fit.blocks, "block")} in ` +
      `${counted(fit.levels.length, "level")}.`;
  } else if (searched) {
    blocks = `The search was allowed ${whole(options.min_blocks)} to ` +
      `${whole(options.max_blocks)} blocks, and chose ${whole(fit.blocks)}.`;
  }
  return [
    `${blocks} The ${MODEL_NAMES[fit.model]} model was ` +
    (options.model === "auto" ? "chosen: " : "given: ") +
    (corrected ? "it lets the members of a block differ in degree."
      : "it takes the members of a block to be alike, in degree too."),
    "The description length is what it takes to write down the blocks, and then the graph given " +
    "the blocks. Less is better, and a block must save more than it costs. " +
    (saved > 0 && fit.blocks > 1 ? `The search's best saves ${figure(saved)} nats against a ` +
      `single block, or ${figure(saved / fit.edges, 2)} per edge.` : ""),
    fit.candidates.some((row) => row.criterion === "penalised_bound") &&
    "Where memberships are uncertain no single partition may pay, so the search also tried the " +
    "marginal likelihood, with a cost for parameters.",
  ];
}

function drawChoice(series) {
  const floors = new Map(Object.keys(MODEL_NAMES).map((model) => [model, bestUnder(model)]));
  const excess = (row) => row.score - floors.get(row.model).score;
  const widest = Math.max(fit.blocks, ...fit.candidates.map((row) => row.blocks));
  const chart = drawChart("choice-chart", linearScale(0, widest, 1),
    logScale(Math.max(...fit.candidates.map(excess))), ["Nats above its model's best", "Blocks"]);
  const chosen = chart.x(fit.blocks);
  chart.svg.append(
    shape("line", { class: "chosen", x1: chosen, x2: chosen, y1: FRAME.top, y2: FRAME.bottom }));
  for (const { rows, name, style } of series) {
    addSeries(chart, style, rows.map((row) => [row.blocks, excess(row),
      [counted(row.blocks, "block"), name, `${figure(row.score, 6)} nats`]]));
  }
  addKey("choice-chart", series.map(({ name, style }) => [style, name]));
}

function showChoice() {
  const series = candidateSeries();
  const bests = series.map(({ name, rows }) => [name, bestOf(rows.filter(isAllowed))])
    .filter(([, best]) => best)
    .map(([name, best]) => [name, whole(best.blocks), figure(best.score, 5)]);
  addParagraphs("choice", [...describeChoice(), ...fit.rules.map((rule) => rule.statement),
    ...describeRivals()]);
  if (bests.length) {
    byId("choice").append(plainTable(["Best of the search", "Blocks", "Nats"], bests, 1),
      element("p", { class: "note" }, "Scores are the best that the search met on its way. It " +
        "works hardest near its choice, so the others could be bettered." + describeCredit()));
  }
  const curves = series.filter(({ rows }) => rows.length > 1);
  if (curves.some(({ rows }) => rows.length > 3)) drawChoice(curves);
}
