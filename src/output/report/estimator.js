// The convergence, and the certainty of the memberships.

const isExact = (row) => row.cases === "all" && row.controls === "all";
const reservoir = (size) => (size === "all" ? size : whole(size));

// Runs of passes with the same reservoirs.
function traceRuns() {
  const runs = [];
  for (const row of fit.trace) {
    const name = `${reservoir(row.cases)} / ${reservoir(row.controls)}`;
    if (!runs.length || runs[runs.length - 1].name !== name) runs.push({ name, first: row.pass });
    runs[runs.length - 1].last = row.pass;
  }
  return runs;
}

function drawTrace() {
  const count = fit.trace.length;
  const change = (row) => row.objective - fit.trace[count - 1].objective;
  const [least, most] = [Math.min, Math.max].map((pick) => pick(...fit.trace.map(change)));
  const passes = {
    share: (pass) => (pass - 0.5) / count,
    ticks: linearScale(1, count, 1).ticks.filter((pass) => pass >= 1 && pass <= count),
  };
  const nats = linearScale(least - (most - least) / 7 - 0.001, most, 0.01); // room for the labels
  const chart =
    drawChart("trace-chart", passes, nats, ["Objective, in nats from the last pass", "Pass"]);
  traceRuns().forEach(({ name, first, last }, index) => {
    const [x, width] = [chart.x(first - 0.5), chart.x(last + 0.5) - chart.x(first - 0.5)];
    const band = { class: "band", x, y: FRAME.top, width, height: FRAME.bottom - FRAME.top };
    const label = chart.text(x + width / 2, FRAME.bottom - 8, "middle", name);
    if (index % 2 === 0) chart.svg.prepend(shape("rect", band));
    if (width > 6 * name.length) chart.svg.append(label);
  });
  const exact = fit.options.hard && !fit.covariates.length
    ? "Minus the description length" : "Exact: the lower bound";
  const kinds = [
    ["orange hollow", "Sampled: an estimate", fit.trace.filter((row) => !isExact(row))],
    ["blue", exact, fit.trace.filter(isExact)],
  ].filter(([, , rows]) => rows.length);
  for (const [style, , rows] of kinds) {
    addSeries(chart, style, rows.map((row) =>
      [row.pass, change(row), [`Pass ${row.pass}`,
        `Cases: ${reservoir(row.cases)}; controls: ${reservoir(row.controls)}`,
        `${figure(row.objective, 7)} nats`, `${counted(row.changed, "node")} changed`]]));
  }
  addKey("trace-chart", kinds);
}

function showTrace() {
  if (fit.searched_nested) {
    addParagraphs("trace", [fit.diagnostics.converged.statement, !fit.options.hard &&
      "One exact pass then gave each node's probabilities, given the other nodes' blocks."]);
    return;
  }
  const sampled = fit.trace.filter((row) => !isExact(row)).length;
  const passes = (count) => `${whole(count)} pass${count === 1 ? "" : "es"}`;
  addParagraphs("trace", [
    `The fit took ${passes(fit.passes)} over the graph, and the estimator ` +
    `${whole(fit.trace.length)} of them. ${fit.diagnostics.converged.statement}`,
    fit.belief_passes > 0 && `Memberships were uncertain, so ${passes(fit.belief_passes)} of ` +
      "belief propagation followed, and gave the probabilities.",
    sampled && `In ${passes(sampled)}, each node looked at a sample of its edges (cases) and of ` +
    "its non-edges (controls). A sampled objective is only an estimate, and need not rise. The " +
    "counts of edges on this page are exact.",
    fit.trace.length && "Cases / controls: " + traceRuns().map(({ name, first, last }) =>
      `${name} for ${passes(last - first + 1)}`).join(", then ") + ".",
  ]);
  if (!fit.trace.length) return;
  const rows = fit.trace.map((row) => [whole(row.pass), reservoir(row.cases),
    reservoir(row.controls), whole(row.changed), figure(row.objective, 7)]);
  byId("trace").append(element("details", {}, element("summary", {}, "Every pass"),
    element("div", { class: "scroll" },
      plainTable(["Pass", "Cases", "Controls", "Nodes changed", "Objective"], rows, 0))));
  if (fit.trace.length > 1) drawTrace();
}

function showCertainty() {
  if (!uncertain) {
    addParagraphs("certainty", [fit.blocks === 1 ? "With one block, every node is in it."
      : `This is the best single partition (${option("hard")}), so every probability is 1. That ` +
        `says nothing of how sure the memberships are: fit without ${option("hard")} to see it.`]);
    return;
  }
  addParagraphs("certainty", [
    `A node's likeliest block has a mean probability of ${percent(fit.certainty.mean)}. It is ` +
    `above 0.9 for ${percent(shareSurerThan(0.9))} of the nodes, and 0.5 or less for ` +
    `${percent(1 - shareSurerThan(0.5))}.`,
    sentences(`Each probability ${AS_GIVEN}, and the model too, so it tends to be too confident.`,
      !fit.runs && `Fit again with ${option("runs")} to see which blocks last under other seeds.`),
  ]);
  const bins = fit.certainty.histogram;
  const up = { ...linearScale(0, Math.max(...bins) / fit.nodes, 0.01), format: percent };
  const chart = drawChart("certainty-chart", linearScale(0, 1, 0.1), up,
    ["Share of the nodes", "Probability of the likeliest block"]);
  bins.forEach((count, bin) => {
    const [low, high] = [bin / bins.length, (bin + 1) / bins.length];
    const column = (style, height) => shape("rect", {
      class: style, x: chart.x(low) + 1, width: chart.x(high) - chart.x(low) - 2,
      y: FRAME.bottom - height, height,
    });
    chart.svg.append(
      column("column", count && Math.max(FRAME.bottom - chart.y(count / fit.nodes), 1)),
      withTip(column("target", FRAME.bottom - FRAME.top),
        [`Above ${figure(low)}, up to ${figure(high)}`, counted(count, "node")]));
  });
}
