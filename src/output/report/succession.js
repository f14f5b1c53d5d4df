// The fit beside the earlier one that it went on from, and beside its other runs.

function describeChanges() {
  const { changes } = fit;
  if (!changes) return false;
  if (!changes.graph_changed) return "The graph is that of the earlier fit, whose blocks it keeps.";
  const [finest] = changes.levels;
  return `Since the earlier fit there ${changes.new_nodes === 1 ? "is" : "are"} ` +
    `${counted(changes.new_nodes, "new node")} and ${whole(changes.lost_nodes)} lost. ` +
    `${percent(stayingShare(finest))} of the others are in the same block` +
    `${nested ? " of level 0" : ""}; ${counted(finest.appeared, "block")} appeared there, and ` +
    `${whole(finest.vanished)} vanished.`;
}

const stayingShare = (level) => level.staying_nodes / (fit.nodes - fit.changes.new_nodes);

function describeRuns() {
  return fit.runs && `This is the best of ${fit.runs.count} runs. In another, ` +
    `${percent(fit.runs.agreement[fit.overview].same_block)} of the nodes are in the matching ` +
    `block${nested ? ` of level ${fit.overview}` : ""}.`;
}

const fromTheTop = (rows) => rows.map((row, level) => ({ level, ...row })).reverse();
const levelColumn = () => numberColumn("Level", (row) => row.level);

function showChanges() {
  if (!fit.changes) return;
  byId("changes-section").hidden = false;
  addParagraphs("changes", [
    `The earlier fit had ${counted(fit.changes.earlier_edges, "edge")}, and this one has ` +
    `${whole(fit.edges)}. Two blocks are the same if they share more nodes than either does with ` +
    "another that is still free. A block keeps its number, unless it had one of the last " +
    "and took that of a vanished block. So the numbers do not go by size.",
  ]);
  byId("changes").append(fixedTable([
    levelColumn(),
    numberColumn("Blocks kept", (row) => row.kept),
    numberColumn("New", (row) => row.appeared),
    numberColumn("Vanished", (row) => row.vanished),
    numberColumn("Renumbered", (row) => row.renumbered),
    numberColumn("Old nodes that stay", stayingShare, percent),
  ], fromTheTop(fit.changes.levels)));
}

function showRuns() {
  const { runs } = fit;
  if (!runs) return;
  byId("agreement-section").hidden = false;
  const lengths = runs.fits.map((run) => run.description_length);
  addParagraphs("agreement", [
    `The search ran ${runs.count} times from different seeds. This fit is run ${runs.best + 1}, ` +
    `whose description is ${figure(Math.max(...lengths) - lengths[runs.best])} nats shorter than ` +
    "the worst. The table compares it with each of the others, on average. An AMI (adjusted " +
    "mutual information) is 1 for the same blocks, and 0 for unrelated ones.",
    sentences(
      `${percent(runs.histogram[runs.count - 1] / fit.nodes)} of the nodes are in the matching ` +
      `block${nested ? " of level 0" : ""} in every other run, and ` +
      `${percent(runs.histogram[0] / fit.nodes)} in none.`,
      uncertain && runs.sure_nodes !== null && "A node with a probability of 99% or more " +
        `is there ${percent(runs.sure_nodes)} of the time.`,
      "The column `stability` of memberships.tsv has each node's share of the other runs."),
  ]);
  byId("agreement").append(fixedTable([
    levelColumn(),
    numberColumn("Blocks", (row) => fit.levels[row.level]),
    numberColumn("Nodes in the matching block", (row) => row.same_block, percent),
    numberColumn("AMI", (row) => row.ami, (ami) => ami.toFixed(2)),
  ], fromTheTop(runs.agreement)));
}
