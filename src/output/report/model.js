// The model's scores, each with its meaning; the diagnostics; and the command.

const checks = Object.values(fit.diagnostics).filter((check) => check.title);

function scores() {
  const { holdout, enumeration } = fit;
  const nats = (value) => `${figure(value, 5)} nats`;
  return [
    ["Model", capitalised(MODEL_NAMES[fit.model]), corrected
      ? "A stochastic block model whose nodes each keep their own number of edges."
      : "A stochastic block model with one edge probability for each pair of blocks."],
    fit.weight_law && ["Law of the weights", capitalised(fit.weight_law),
      "Each pair of blocks has its own distribution of this kind for its edges' weights."],
    ["Description length", nats(fit.description_length),
      "What it takes to write down the blocks and the graph. Less is better. A nat is 1.44 bits."],
    ["Lower bound", nats(fit.lower_bound),
      "The log-likelihood of the graph is at least this. More blocks tend to raise it."],
    fit.format_version === 1 && ["ICL", nats(fit.icl),
      "The integrated classification likelihood, which charges for each rate. More is better."],
    holdout && ["AUC on hidden pairs", holdout.auc.toFixed(3),
      "How often a hidden edge ranks above a hidden non-edge. The scores before it are of the " +
      "visible pairs."],
    holdout && ["Log loss on hidden pairs", `${figure(holdout.log_loss)} nats`,
      "The mean surprise at a hidden pair. Less is better."],
    enumeration && ["Exact log-likelihood", `${figure(enumeration.log_likelihood, 6)} nats`,
      `Summed over all ${counted(enumeration.labellings, "labelling")}. It is ` +
      `${figure(enumeration.divergence)} nats above the bound, and the best maximum found is ` +
      `${figure(enumeration.maximum.log_likelihood, 6)}.`],
  ].filter(Boolean);
}

function showScores() {
  byId("scores").append(...scores().map(([name, ...values]) => element("div", {},
    element("dt", {}, name), ...values.map((value) => element("dd", {}, value)))));
}

function showDiagnostics() {
  const verdictCell = ({ holds, warns }) => {
    if (holds === null) return element("td", { class: "moot" }, "Does not apply");
    if (holds) return element("td", { class: "met" }, "Met");
    return element("td", { class: warns ? "unmet" : "moot" }, "Not met");
  };
  byId("scope").textContent = fit.diagnostics.scope;
  byId("checks").append(fixedTable([
    wordsColumn("Check", (check) => check.title),
    { heading: "Verdict", cell: verdictCell },
    wordsColumn("Finding", (check) => check.statement),
  ], checks));
}

function showCommand() {
  byId("command").textContent = fit.command;
  byId("command").hidden = !fit.command;
  byId("version").textContent = `Written by sbm ${fit.sbm_version}. The same version, graph, ` +
    "options and seed give the same memberships, whatever the threads or the memory cap.";
}
