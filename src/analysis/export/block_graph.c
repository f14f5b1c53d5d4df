#include "analysis/export/block_graph.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "analysis/export/sources.h"

/* Puts the file of counts, if there is one, in the place of the model. */
static sbm_status prefer_counts(sbm_block_graph *graph, const char *directory)
{
    char path[PATH_MAX];
    SBM_TRY(sbm_path_join(graph->job, path, directory, SBM_SAVED_LINKS_NAME));
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return SBM_OK;
    sbm_saved_header wanted = graph->saved.header;
    wanted.version = SBM_SAVED_NESTED;

    sbm_file file;
    SBM_TRY(sbm_file_open(graph->job, path, O_RDONLY, &file));
    sbm_saved_close(&graph->saved);
    const sbm_status status = sbm_saved_open_file(&file, &graph->saved);
    (void)sbm_file_close(&file);
    SBM_TRY(status);
    if (memcmp(&wanted, &graph->saved.header, sizeof wanted) != 0)
        return sbm_fail(graph->job, SBM_ERROR_DAMAGED,
                        "%s is of another fit than the " SBM_SAVED_FIT_NAME
                        " beside it; remove it, or run sbm-fit again",
                        path);
    return SBM_OK;
}

sbm_status sbm_block_graph_open(sbm_job *job, const char *directory, uint32_t level,
                                sbm_block_graph *graph)
{
    *graph = (sbm_block_graph){.job = job, .directory = directory, .level = level};
    SBM_TRY(sbm_saved_open(job, directory, &graph->saved));
    SBM_TRY(sbm_saved_weights_open(&graph->saved, sbm_budget_left(job) / 4, &graph->weights));
    SBM_TRY(prefer_counts(graph, directory));
    graph->expected = !sbm_saved_is_nested(&graph->saved);
    return graph->expected ? sbm_expected_links_open(graph, directory)
                           : sbm_counted_links_open(graph, directory);
}

void sbm_block_graph_close(sbm_block_graph *graph)
{
    sbm_paged_close(&graph->members);
    sbm_paged_close(&graph->groups);
    sbm_paged_close(&graph->cells);
    sbm_paged_close(&graph->ancestors.numbers);
    sbm_saved_weights_close(&graph->weights);
    sbm_saved_close(&graph->saved);
}

typedef struct weigher {
    sbm_block_graph *graph;
    sbm_block_link_visitor *visit;
    void *user;
} weigher;

static void weigh_link(void *user, sbm_block_link link)
{
    const weigher *self = user;
    sbm_saved_weights *weights = &self->graph->weights;
    const unsigned tier = self->graph->level + 1;
    const bool known = weights->law && link.edges > 0 && tier <= weights->header.height &&
                       SBM_MAX(link.from, link.to) < weights->header.groups[tier - 1];
    link.mean_weight =
        known ? sbm_weights_between(weights, SBM_BY_SIZE, tier, link.from, link.to).mean : NAN;
    self->visit(self->user, link);
}

sbm_status sbm_block_graph_visit(sbm_block_graph *graph, sbm_block_link_visitor *visit, void *user)
{
    weigher self = {graph, visit, user};
    return graph->expected ? sbm_expected_links_visit(graph, weigh_link, &self)
                           : sbm_counted_links_visit(graph, weigh_link, &self);
}
