// The head of the page, and the diagnostics.

function describeFit() {
  const graph = `${counted(fit.nodes, "node")} and ` +
    `${counted(fit.edges, fit.directed ? "directed edge" : "undirected edge")}`;
  const model = `${MODEL_NAMES[fit.model]} model`;
  if (fit.blocks === 1) {
    return `The graph has ${graph}. ` + (searched && !fit.at_block_limit
      ? "The search found no division into blocks that describes it better than one block of " +
        `the ${model}.`
      : `It was fitted as one block of the ${model}.`);
  }
  const { largest, smallest, median } = view.level;
  const top = `${whole(fit.levels[fit.levels.length - 1])} blocks`;
  const division = nested
    ? `${fit.levels.length} levels, from ${top} at the top to ${whole(fit.blocks)} at the ` +
      `bottom. This page opens on level ${view.number}, which has ${whole(view.level.blocks)}.`
    : `${whole(fit.blocks)} blocks, a number that ${searched ? "the search chose" : "was given"}.`;
  const middle = view.level.blocks > 4 ? `, the median one ${whole(median)}` : "";
  return `The graph has ${graph}. The ${model} divides it into ${division} ` + (largest === smallest
    ? `Each block that has members has ${whole(largest)}.`
    : `The largest has ${counted(largest, "node")} (${percent(largest / fit.nodes)})${middle} ` +
      `and the smallest ${whole(smallest)}.`);
}

// A block's `inside` is set against its share of all edge ends, which is what chance would give.
function describeKinds(blocks) {
  const ends = blocks.map((block) =>
    block.members * (block.mean_degree + (block.mean_in_degree || 0)));
  const total = sum(ends);
  const above = blocks.filter((block, i) => block.inside > ends[i] / total).length;
  const communities = "like communities, linking among themselves more than chance would have it";
  if (above === blocks.length) return `The blocks are ${communities}.`;
  if (above === 0) return "The blocks are roles, set apart by their links to other blocks.";
  return `${counted(above, "block")} ${above === 1 ? "is" : "are"} ${communities}; ` +
    `the other ${blocks.length - above === 1 ? "one is" : `${whole(blocks.length - above)} are`} ` +
    "set apart by links to other blocks.";
}

function describeStructure() {
  const { level } = view;
  const blocks = level.block_table.filter((block) => block.members && block.inside !== null);
  if (blocks.length < 2) return "";
  return `${percent(level.inside)} of the edges stay inside a block` +
    `${nested ? " of that level" : ""}, against ${percent(level.inside_by_chance)} if the nodes ` +
    "were linked at random with the same degrees. " +
    (level.block_table.length === level.blocks ? describeKinds(blocks) : "");
}

function describeTrust() {
  const sentences = [];
  if (fit.blocks > 1 && !fit.options.hard) {
    sentences.push(`${percent(shareSurerThan(0.9))} of the nodes are placed ` +
      `${nested ? "in their block of level 0 " : ""}with a probability above 0.9.`);
  }
  if (fit.holdout) {
    sentences.push(`${percent(fit.holdout.fraction)} of the pairs were hidden from the fit, and ` +
      "are left out of the blocks' figures. It ranks a hidden edge above a hidden non-edge " +
      `${percent(fit.holdout.auc)} of the time, where guessing gives 50%; the log loss is ` +
      `${figure(fit.holdout.log_loss)} nats per pair.`);
  }
  if (fit.enumeration) {
    sentences.push(`Summed over all ${counted(fit.enumeration.labellings, "labelling")}, the ` +
      `exact log-likelihood is ${figure(fit.enumeration.log_likelihood, 6)}, which is ` +
      `${figure(fit.enumeration.divergence)} nats above the bound. The best maximum found is ` +
      `${figure(fit.enumeration.maximum.log_likelihood, 6)}.`);
  }
  return sentences.join(" ");
}

function showAnswer() {
  const store = fit.store.replace(/\/+$/, "").split("/").pop();
  document.title = `${counted(fit.blocks, "block")} in ${store}`;
  byId("title").textContent = document.title;
  addParagraphs("answer", [describeFit(), describeStructure(), describeTrust()]);
  const tiles = [
    ["Model", capitalised(MODEL_NAMES[fit.model])],
    ["Description length, nats", figure(fit.description_length, 5)],
    ["Lower bound, nats", figure(fit.lower_bound, 5)],
    ...(fit.format_version === 1 ? [["ICL, nats", figure(fit.icl, 5)]] : []),
    ["Mean certainty", percent(fit.certainty.mean)],
    ...(fit.holdout ? [["AUC on hidden pairs", fit.holdout.auc.toFixed(3)]] : []),
  ];
  byId("tiles").append(...tiles.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value))));
  byId("cautions").append(...checks.filter((check) => check.holds === false).map((check) =>
    element("li", {}, element("b", {}, `Not met: ${check.title}. `), check.statement)));
}

function showDiagnostics() {
  const verdicts = {
    true: ["met", "Met"], false: ["unmet", "Not met"], null: ["moot", "Does not apply"],
  };
  byId("scope").textContent = fit.diagnostics.scope;
  byId("checks").append(...checks.map((check) => {
    const [style, verdict] = verdicts[check.holds];
    return element("tr", {}, element("td", {}, check.title),
      element("td", { class: style }, verdict), element("td", {}, check.statement));
  }));
}

function showCommand() {
  byId("command").textContent = fit.command;
  byId("version").textContent = `Written by sbm ${fit.sbm_version}. The same version, graph, ` +
    "options and seed give the same memberships, whatever the threads or the memory cap.";
}
