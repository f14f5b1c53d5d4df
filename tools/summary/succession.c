/* What has changed since the fit of --init, and how far the runs of --runs agree. */
#include <math.h>

#include "summary.h"

void say_changes(cli_session *cli, const sbm_fit_summary *fit)
{
    const sbm_changes *changes = fit->changes;
    if (!changes)
        return;
    if (changes->changed)
        cli_say(cli,
                "Since the earlier fit: %s new node%s and %s lost; %s edge%s, where it had %s.",
                cli_count(changes->new_nodes).text, plural(changes->new_nodes),
                cli_count(changes->lost_nodes).text, cli_count(fit->edges).text, plural(fit->edges),
                cli_count(changes->earlier_edges).text);
    else
        cli_say(cli, "The graph is that of the earlier fit, so the search was skipped.");
    cli_say(cli, "  %5s  %13s  %9s  %9s  %10s  %s", "Level", "Blocks kept", "New", "Vanished",
            "Renumbered", "Old nodes that stay");
    for (unsigned number = changes->levels; number-- > 0;) {
        const sbm_level_change *level = &changes->level[number];
        cli_say(cli, "  %5u  %13s  %9s  %9s  %10s  %19s", number, cli_count(level->kept).text,
                cli_count(level->appeared).text, cli_count(level->vanished).text,
                cli_count(level->renumbered).text,
                percent((double)level->staying_nodes / (fit->nodes - changes->new_nodes)).text);
    }
}

void say_runs(cli_session *cli, const sbm_fit_summary *fit)
{
    const sbm_runs_summary *runs = fit->runs;
    if (!runs)
        return;
    double longest = 0;
    for (unsigned run = 0; run < runs->count; run++)
        longest = fmax(longest, runs->run[run].description_length);
    cli_say(cli,
            "Kept run %u of %u, which is %.1f nats shorter than the worst. How far the others "
            "agree with it:",
            runs->best + 1, runs->count, longest - fit->description_length);
    cli_say(cli, "  %5s  %13s  %27s  %5s", "Level", "Blocks", "Nodes in the matching block", "AMI");
    for (unsigned level = runs->levels; level-- > 0;)
        cli_say(cli, "  %5u  %13s  %27s  %5.3f", level, cli_count(fit->level[level].blocks).text,
                percent(runs->level[level].same_block).text, runs->level[level].ami);
    if (fit->certainty < 1 && !isnan(runs->sure_nodes))
        cli_say(cli,
                "Of the nodes with a probability of 99%% or more, %s are in the matching block.",
                percent(runs->sure_nodes).text);
}
