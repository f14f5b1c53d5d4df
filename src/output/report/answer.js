// The head of the page: the answer, in words that need no statistics.

function describeFit() {
  const graph = `This graph has ${counted(fit.nodes, "node")} and ` +
    `${counted(fit.edges, fit.directed ? "directed edge" : "edge")}.`;
  const opening = `${graph} A block is a group of nodes that link to the others in the same way.`;
  if (fit.blocks === 1) {
    return `${opening} ` + (searched && !fit.at_block_limit
      ? "The search found no division into blocks that describes the graph better than one."
      : "The graph was fitted as one block.");
  }
  if (!nested) {
    return `${opening} There are ${whole(fit.blocks)}, a number that ` +
      `${searched ? "the search chose" : "was given"}.`;
  }
  const top = levels[levels.length - 1];
  return `${opening} Small blocks lie within larger ones, in ${levels.length} levels: from ` +
    `${whole(fit.blocks)} blocks at level 0 to ${whole(top.count)} at level ${top.number}.`;
}

function describeKinds(blocks) {
  const isCommunity = (block) => block.inside > chanceOf({ from: block, to: block });
  const above = blocks.filter(isCommunity).length;
  const rest = blocks.length - above;
  if (rest === 0) return "All are like communities, with more edges inside than by chance.";
  if (above === 0) return "The blocks are roles, set apart by their links to other blocks.";
  return `${counted(above, "block")} ${above === 1 ? "is" : "are"} like communities, and the ` +
    `other ${rest === 1 ? "is" : `${whole(rest)} are`} set apart by links to other blocks.`;
}

function describeStructure() {
  const level = levels[fit.overview];
  const { largest, smallest } = level;
  const blocks = level.blocks.filter((block) => shareInside(block) !== null);
  const sizes = largest === smallest ? `${counted(largest, "node")} each`
    : `${whole(smallest)} to ${whole(largest)} nodes`;
  return blocks.length > 1 && sentences(
    nested ? `The page opens on level ${level.number}, whose ${whole(level.count)} blocks have ` +
      `${sizes}.` : `The blocks have ${sizes}.`,
    `${percent(level.inside)} of the edges stay inside a block, against`,
    `${percent(level.inside_by_chance)} by chance.`,
    level.listed === level.count && describeKinds(blocks));
}

function describeTrust() {
  return sentences(
    uncertain && `${percent(shareSurerThan(0.9))} of the nodes are over 90% likely to be in ` +
      `their block${nested ? " of level 0" : ""}; that ${AS_GIVEN}.`,
    describeRuns(),
    fit.holdout && `${percent(fit.holdout.fraction)} of the pairs of nodes were hidden from the ` +
      `fit, as a test. It ranks a hidden edge above a hidden non-edge ` +
      `${percent(fit.holdout.auc)} of the time, where guessing gives 50%. The counts and degrees ` +
      "on this page include the hidden edges.");
}

function describeWeights() {
  if (fit.weight_law) {
    return "The blocks go by the edges' weights, as well as by who is linked.";
  }
  return fit.weights_left_out ? "The input's weights were left out, so the blocks go by who is " +
    (fit.spelt.flags ? "linked alone. A store from `sbm-ingest --weights` has them."
      : `linked alone. Give ${option("weights")} to keep them.`) : "";
}

function showAnswer() {
  const store = fit.store ? fit.store.replace(/\/+$/, "").split("/").pop() : "the graph";
  document.title = `${counted(fit.blocks, "block")} in ${store}`;
  byId("title").textContent = document.title;
  addParagraphs("answer", [
    sentences(describeFit(), describeWeights()),
    twoMode ? describeSides() : describeStructure(),
    describeCovariates(),
    describeAttributes(),
    describeChanges(),
    describeTrust(),
    sentences(...checks.filter((check) => check.notable && !check.warns)
      .map((check) => check.statement)),
  ]);
  byId("cautions").append(...checks.filter((check) => check.warns).map((check) =>
    element("li", {}, element("b", {}, `Not met: ${check.title}. `), check.statement)));
}

// Has each section with a name, unless it is hidden.
function showContents() {
  const sections = [...document.querySelectorAll("section[data-name]:not([hidden])")];
  byId("contents").append(...sections.map((section) => button({ class: "link" }, () => {
    section.scrollIntoView();
    fill(section, { tabindex: -1 }, []).focus({ preventScroll: true });
  }, section.dataset.name)));
}
