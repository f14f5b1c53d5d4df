#include "search/followers.h"

#include "base/budget.h"

typedef struct sorter {
    sbm_label block;
    sbm_label *by_host; /* the followers' new blocks */
} sorter;

static void follow_hosts(void *context, const sbm_chunk *chunk)
{
    const sorter *self = context;
    const sbm_label *labels = chunk->own[0];
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const uint32_t i = row->node - chunk->first;
        const uint32_t length = row->length[0] + row->length[1];
        if (labels[i] == self->block && length == 1) {
            const sbm_label host = ((const sbm_label *)chunk->near[0])[*index];
            ((sbm_label *)chunk->next[0])[i] = self->by_host[host];
            chunk->changed[i] = self->by_host[host] != self->block;
        }
        index += length;
    }
}

static int64_t followers_of(const sbm_partition *totals, sbm_block_id r, sbm_block_id host)
{
    int64_t links = 0;
    for (unsigned side = 0; side < totals->sides; side++)
        links += sbm_side_links(totals, side, r, host);
    return sbm_holds_followers(totals, host) ? 0 : links;
}

/* The first piece keeps the block, and the small ones too. Returns the new number of blocks. */
static uint32_t plan_pieces(const sbm_partition *totals, sorter *self, uint32_t blocks,
                            uint32_t least, uint32_t most)
{
    bool first = true;
    for (uint32_t host = 0; host < most; host++) {
        const bool large =
            host < totals->blocks && followers_of(totals, self->block, host) >= least;
        self->by_host[host] = large && !first && blocks < most ? (sbm_label)blocks++ : self->block;
        first &= !large;
    }
    return blocks;
}

sbm_status sbm_sort_followers(sbm_labelling *labelling, uint32_t least, uint32_t most)
{
    const sbm_partition *totals = &labelling->totals;
    SBM_TRY(sbm_labelling_count(labelling));
    sorter self = {.by_host = sbm_alloc(totals->job, most, sizeof(sbm_label), "the followers")};
    uint32_t blocks = labelling->blocks;
    for (; self.block < totals->blocks && sbm_job_status(totals->job) == SBM_OK; self.block++) {
        const uint32_t before = blocks;
        if (sbm_holds_followers(totals, self.block))
            blocks = plan_pieces(totals, &self, blocks, least, most);
        sbm_pass pass = {.visit = follow_hosts,
                         .context = &self,
                         .columns = {{&labelling->labels, SBM_NEAR | SBM_CHANGE}}};
        if (blocks > before && sbm_pass_run(labelling->graph, &pass) == SBM_OK)
            sbm_labelling_rewritten(labelling, blocks);
    }
    sbm_free(totals->job, self.by_host);
    return sbm_job_status(totals->job);
}
