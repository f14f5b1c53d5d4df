#include "search/split.h"

#include <math.h>

#include "base/random.h"
#include "model/score.h"

enum { LABELS, VECTORS };

/* Nodes that are clustered together. Each way is a lane, so that all are compared at once. */
typedef struct group {
    float directions[SBM_AXES][SBM_MAX_WAYS];
    float bias[SBM_MAX_WAYS]; /* SBM_NEVER for a way that is not used */
    sbm_label labels[SBM_MAX_WAYS];
    unsigned ways;
} group;

typedef struct splitter {
    group *groups;
    uint32_t group_count;
    unsigned iterations;
    bool outliers, assigning;
} splitter;

static void cluster(void *context, const sbm_chunk *chunk)
{
    const splitter *self = context;
    sbm_label *labels = chunk->own[LABELS];
    const sbm_vector *vectors = chunk->own[VECTORS];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const size_t g = self->outliers ? 0 : labels[i];
        const group *in = &self->groups[g];
        const sbm_ints bytes = sbm_load_bytes((const int8_t *)&vectors[i]);
        const sbm_floats x = sbm_to_floats(bytes) * (sbm_floats){1, 1, 1, 1, 1, 1, 1, 0};
        if (!in->ways || (self->outliers && !sbm_is_outlier(sbm_across_sum(x * x), vectors[i].echo,
                                                            chunk->degrees[i])))
            continue;
        sbm_floats products = sbm_load(in->bias);
        for (unsigned axis = 0; axis < SBM_AXES; axis++)
            products += x[axis] * sbm_load(in->directions[axis]);
        const unsigned way = __builtin_ctz(sbm_lanes_from(products, sbm_across_max(products)));
        if (self->assigning)
            labels[i] = in->labels[way];
        else
            sbm_add_weighted(chunk->sums + (g * SBM_MAX_WAYS + way) * SBM_LANES, bytes, 1);
    }
}

/* A way that drew no nodes keeps its direction. */
static void point(group *in, unsigned way, const int64_t *sum)
{
    double square = 0;
    for (unsigned axis = 0; axis < SBM_AXES; axis++)
        square += (double)sum[axis] * (double)sum[axis];
    for (unsigned axis = 0; square > 0 && axis < SBM_AXES; axis++)
        in->directions[axis][way] = (float)((double)sum[axis] / sqrt(square));
}

/* The vectors are centred, so directions that come in opposite pairs all start with some nodes. */
static void start_group(group *in, unsigned ways, sbm_random random)
{
    int64_t direction[SBM_AXES] = {0};
    in->ways = ways;
    for (unsigned way = 0; way < SBM_MAX_WAYS; way++) {
        in->bias[way] = way < ways ? 0 : SBM_NEVER;
        for (unsigned axis = 0; way < ways && axis < SBM_AXES; axis++)
            direction[axis] = way % 2 ? -direction[axis] : (int16_t)sbm_random_bits(&random);
        point(in, way, direction);
    }
}

/* A pattern in a two-mode graph shows only if both its sides are cut. So a block is cut together
 * with the one that it has most edges to. */
static sbm_block_id partner_of(const sbm_partition *totals, sbm_block_id r)
{
    sbm_block_id best = r;
    for (uint32_t t = 0; totals->left_blocks && t < totals->blocks; t++)
        if (sbm_partition_links(totals, r, t) > sbm_partition_links(totals, r, best))
            best = t;
    return best;
}

/* Returns how many blocks there will be. Where not all can be cut, chance says which are. */
static uint32_t plan_groups(const splitter *self, const sbm_partition *totals,
                            sbm_split_settings settings)
{
    uint32_t blocks = totals->blocks;
    const uint32_t offset = settings.key % self->group_count;
    const sbm_block_id partner = partner_of(totals, settings.block);
    /* Outliers of two modes make a block on each side. */
    const unsigned copies = self->outliers && totals->left_nodes ? 2 : 1;
    for (uint32_t turn = 0; turn < self->group_count; turn++) {
        const uint32_t g = (turn + offset) % self->group_count;
        group *in = &self->groups[g];
        const unsigned kept = !self->outliers; /* the first way keeps the block's label */
        unsigned ways = SBM_MIN(settings.ways, (settings.max_blocks - blocks) / copies + kept);
        if (!self->outliers)
            ways = SBM_MIN(ways, totals->size[g]);
        if (ways <= kept ||
            (settings.scope == SBM_SPLIT_ONE && g != settings.block && g != partner))
            continue;
        start_group(in, ways, sbm_random_stream(settings.key, g));
        for (unsigned way = 0; way < ways; way++)
            in->labels[way] = (sbm_label)(way < kept ? g : blocks++);
    }
    return blocks;
}

static sbm_status iterate(splitter *self, sbm_graph *graph, sbm_pass *sweep)
{
    for (unsigned iteration = 0; iteration < self->iterations; iteration++) {
        memset(sweep->sums, 0, sweep->sum_count * sizeof(int64_t));
        SBM_TRY(sbm_sweep_run(graph, sweep));
        for (size_t g = 0; g < self->group_count; g++)
            for (unsigned way = 0; way < self->groups[g].ways; way++)
                point(&self->groups[g], way, sweep->sums + (g * SBM_MAX_WAYS + way) * SBM_LANES);
    }
    self->assigning = true;
    sweep->columns[LABELS].use = SBM_WRITE;
    sweep->sum_count = 0;
    return sbm_sweep_run(graph, sweep);
}

sbm_status SBM_KERNEL(sbm_split_blocks)(sbm_labelling *labelling, sbm_embedding *embedding,
                                        sbm_split_settings settings)
{
    sbm_graph *graph = labelling->graph;
    SBM_TRY(sbm_labelling_count(labelling));
    /* The cut of one block is judged as it stands. Other cuts are only a start for moves. */
    splitter self = {.iterations = settings.scope == SBM_SPLIT_ONE ? 16 : 2,
                     .outliers = settings.scope == SBM_SPLIT_OUTLIERS};
    self.group_count = self.outliers ? 1 : labelling->blocks;
    self.groups = sbm_alloc(graph->job, self.group_count, sizeof(group), "the splits");
    sbm_pass sweep = {.visit = cluster,
                      .context = &self,
                      .columns = {[LABELS] = {&labelling->labels, SBM_READ},
                                  [VECTORS] = {&embedding->vectors[embedding->current], SBM_READ}},
                      .sum_count = (size_t)self.group_count * SBM_MAX_WAYS * SBM_LANES};
    sweep.sums = sbm_alloc(graph->job, sweep.sum_count, sizeof(int64_t), "the splits");
    if (self.groups && sweep.sums) {
        const uint32_t blocks = plan_groups(&self, &labelling->totals, settings);
        if (iterate(&self, graph, &sweep) == SBM_OK)
            sbm_labelling_rewritten(labelling, blocks);
    }
    sbm_free(graph->job, sweep.sums);
    sbm_free(graph->job, self.groups);
    return sbm_job_status(graph->job);
}
