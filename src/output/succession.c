/* The keys of fit.json that compare a fit with an earlier one, and with its other runs. */
#include "output/writers.h"

enum { DIGITS = 6 };

static void write_changes(sbm_json *json, const sbm_changes *changes)
{
    sbm_json_open(json, "changes", '{');
    sbm_json_flag(json, "graph_changed", changes->changed);
    sbm_json_count(json, "new_nodes", changes->new_nodes);
    sbm_json_count(json, "lost_nodes", changes->lost_nodes);
    sbm_json_count(json, "earlier_edges", changes->earlier_edges);
    sbm_json_open(json, "levels", '[');
    for (const sbm_level_change *level = changes->level; level < changes->level + changes->levels;
         level++) {
        sbm_json_open_row(json, NULL, '{');
        sbm_json_count(json, "kept", level->kept);
        sbm_json_count(json, "appeared", level->appeared);
        sbm_json_count(json, "vanished", level->vanished);
        sbm_json_count(json, "renumbered", level->renumbered);
        sbm_json_count(json, "staying_nodes", level->staying_nodes);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
    sbm_json_close(json, '}');
}

static void write_runs(sbm_json *json, const sbm_runs_summary *runs)
{
    sbm_json_open(json, "runs", '{');
    sbm_json_count(json, "count", runs->count);
    sbm_json_count(json, "best", runs->best);
    sbm_json_open(json, "fits", '[');
    for (const sbm_run_summary *run = runs->run; run < runs->run + runs->count; run++) {
        sbm_json_open_row(json, NULL, '{');
        sbm_json_count(json, "seed", run->seed);
        sbm_json_text(json, "model", sbm_model_names()[run->model]);
        sbm_json_count(json, "blocks", run->blocks);
        sbm_json_count(json, "levels", run->levels);
        sbm_json_real(json, "description_length", run->description_length);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
    sbm_json_open(json, "agreement", '[');
    for (unsigned level = 0; level < runs->levels; level++) {
        sbm_json_open_row(json, NULL, '{');
        sbm_json_rounded(json, "same_block", runs->level[level].same_block, DIGITS);
        sbm_json_rounded(json, "ami", runs->level[level].ami, DIGITS);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
    sbm_json_rounded(json, "sure_nodes", runs->sure_nodes, DIGITS);
    sbm_json_open_row(json, "histogram", '[');
    for (unsigned votes = 0; votes < runs->count; votes++)
        sbm_json_count(json, NULL, runs->histogram[votes]);
    sbm_json_close(json, ']');
    sbm_json_close(json, '}');
}

void sbm_write_succession(sbm_json *json, const sbm_finished_fit *fit)
{
    if (fit->changes)
        write_changes(json, fit->changes);
    if (fit->stability)
        write_runs(json, &fit->stability->summary);
}
