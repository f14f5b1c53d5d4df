#include "search/embed.h"

#include <math.h>

#include "base/random.h"
#include "search/residuals.h"

/* New vectors are stored before their block's mean and spread are known, at a length that leaves
 * room in a byte for both to be a surprise. */
#define RAW_LENGTH 32.F

enum { LABELS, CURRENT, NEXT };

/* A block's sums over its nodes, each weighted by its degree. */
enum { SQUARES = SBM_LANES, NOISE_SQUARES, SUMS = 16 };

typedef struct centre {
    float mean[SBM_LANES];
    float factor, echo;
} centre;

typedef struct embedder {
    const sbm_embedding *embedding;
    bool directed;
    uint64_t key;
    centre *centres;
    sbm_residuals residuals; /* in a pass over the weights */
} embedder;

static const sbm_floats axes_only = {1, 1, 1, 1, 1, 1, 1, 0};

static bool is_profile(sbm_embed_mode mode)
{
    return mode == SBM_EMBED_PROFILE || mode == SBM_EMBED_WEIGHT_PROFILE;
}

SBM_INLINE float square_length(sbm_floats x)
{
    return sbm_across_sum(x * x);
}

/* What brings a vector down to the length `most`. */
SBM_INLINE float shrinkage(float square, float most)
{
    return square > most * most ? most / sqrtf(square) : 1;
}

SBM_INLINE void put_raw(const sbm_chunk *chunk, uint32_t i, sbm_floats x, float noise_square)
{
    const float square = square_length(x);
    const float shrink = shrinkage(square, INT8_MAX);
    const sbm_ints rounded = sbm_round(x * shrink);
    sbm_put_bytes((int8_t *)((sbm_vector *)chunk->own[NEXT] + i), rounded);

    const int32_t degree = (int32_t)SBM_MIN(chunk->degrees[i][0] + chunk->degrees[i][1], INT32_MAX);
    int64_t *sums = chunk->sums + (size_t)((const sbm_label *)chunk->own[LABELS])[i] * SUMS;
    sbm_add_weighted(sums, rounded, degree);
    sums[SQUARES] += degree * (int64_t)(square * shrink * shrink + 1);
    sums[NOISE_SQUARES] += degree * (int64_t)(noise_square + 1);
}

SBM_INLINE sbm_floats random_vector(uint64_t key, uint64_t item)
{
    const uint64_t bits = sbm_hash(key, item);
    return sbm_to_floats(sbm_load_bytes((const int8_t *)&bits)) * axes_only * (RAW_LENGTH / 196);
}

/* Noise alone takes many passes to find a small block. Its nodes often have like degrees, and a
 * start that reflects the degrees is then partly aligned with it already. */
static void draw_vectors(void *context, const sbm_chunk *chunk)
{
    const embedder *self = context;
    const sbm_label *labels = chunk->own[LABELS];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const float usual = self->embedding->scales[labels[i]].damping * (self->directed ? 1 : 2);
        const sbm_floats degrees = {(float)chunk->degrees[i][0], (float)chunk->degrees[i][1]};
        const sbm_floats sides = {1, self->directed};
        sbm_floats x = sbm_log((degrees + 1) / (usual + 1)) * sides * RAW_LENGTH;
        if (self->embedding->mode != SBM_EMBED_DEGREE)
            x = x / 2 + random_vector(self->key, chunk->first + i);
        if (is_profile(self->embedding->mode))
            x = random_vector(self->key, labels[i]);
        put_raw(chunk, i, x, 0);
    }
}

SBM_INLINE sbm_ints sum_all(const sbm_vector *vectors, const uint32_t *index, uint32_t length)
{
    sbm_ints sum = {0};
    for (const uint32_t *end = index + length; index < end; index++) {
        __builtin_prefetch(vectors + index[SBM_LOOKAHEAD]);
        sum += sbm_load_bytes((const int8_t *)&vectors[*index]);
    }
    return sum;
}

SBM_INLINE sbm_ints sum_within(const sbm_vector *vectors, const sbm_label *labels, sbm_label label,
                               const uint32_t *index, uint32_t length)
{
    sbm_ints sum = {0};
    for (const uint32_t *end = index + length; index < end; index++) {
        __builtin_prefetch(vectors + index[SBM_LOOKAHEAD]);
        __builtin_prefetch(labels + index[SBM_LOOKAHEAD]);
        uint64_t bytes = 0;
        memcpy(&bytes, &vectors[*index], sizeof bytes);
        bytes &= -(uint64_t)(labels[*index] == label);
        sum += sbm_load_bytes((const int8_t *)&bytes);
    }
    return sum;
}

/* Three axes ignore direction. The other two pairs turn a quarter along an edge and back against
 * it, which shows the flows that the first three cancel. */
SBM_INLINE sbm_ints combine_sides(sbm_ints out, sbm_ints in)
{
    const sbm_ints net = out - in;
    const sbm_ints turned = SBM_SHUFFLE(net, -net, 0, 1, 2, 4, 11, 6, 13, 7);
    return SBM_SHUFFLE(out + in, turned, 0, 1, 2, 11, 12, 13, 14, 7);
}

SBM_INLINE sbm_floats vector_before(const sbm_chunk *chunk, uint32_t i)
{
    return sbm_to_floats(sbm_load_bytes((const int8_t *)((sbm_vector *)chunk->own[NEXT] + i)));
}

SBM_INLINE void finish_sum(const embedder *self, const sbm_chunk *chunk, uint32_t i, sbm_floats sum)
{
    const sbm_block_scale *block =
        &self->embedding->scales[((const sbm_label *)chunk->own[LABELS])[i]];
    const float degree = (float)(chunk->degrees[i][0] + chunk->degrees[i][1]);
    const float echo = sum[SBM_AXES] / INT8_MAX * (1 - 1 / SBM_MAX(degree, 1)) * block->variance;
    const sbm_floats before = vector_before(chunk, i);
    const float gain = block->scale / (degree + block->damping);
    put_raw(chunk, i, (sum - echo * before) * (gain * axes_only),
            degree * block->variance * gain * gain * (SBM_VECTOR_LENGTH * SBM_VECTOR_LENGTH));
}

static void sum_vectors(void *context, const sbm_chunk *chunk)
{
    const embedder *self = context;
    const bool within = self->embedding->mode == SBM_EMBED_WITHIN;
    const sbm_vector *vectors = chunk->near[CURRENT];
    const uint32_t *index = chunk->index;
    sbm_floats sum = sbm_load(chunk->scratch);
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const uint32_t i = row->node - chunk->first;
        const sbm_label label = ((const sbm_label *)chunk->own[LABELS])[i];
        sbm_ints sides[2] = {{0}, {0}};
        for (unsigned side = 0; side <= self->directed; index += row->length[side++])
            sides[side] =
                within ? sum_within(vectors, chunk->near[LABELS], label, index, row->length[side])
                       : sum_all(vectors, index, row->length[side]);
        sum += sbm_to_floats(self->directed ? combine_sides(sides[0], sides[1]) : sides[0]);
        if (!(row->flags & SBM_ROW_CONTINUES)) {
            finish_sum(self, chunk, i, sum);
            sum = sbm_splat(0);
        }
    }
    sbm_put(chunk->scratch, sum);
}

/* An edge with the residual r passes on r times a vector, and so r² times an echo or a variance. */
typedef struct weighted_sum {
    float sides[2][SBM_LANES], echo[SBM_LANES], noise[SBM_LANES];
} weighted_sum;

SBM_INLINE void add_weighted(const embedder *self, const sbm_chunk *chunk, sbm_label own,
                             unsigned side, const uint32_t *index, uint32_t length)
{
    weighted_sum *kept = chunk->scratch;
    const sbm_vector *vectors = chunk->near[CURRENT];
    const sbm_label *labels = chunk->near[LABELS];
    const sbm_edge_mark *mark = chunk->marks + (index - chunk->index);
    const sbm_expected_mark *expected = sbm_expected_marks(&self->residuals, side, own);
    sbm_floats sum = sbm_load(kept->sides[side]), echo = sbm_load(kept->echo),
               noise = sbm_load(kept->noise);
    for (const uint32_t *end = index + length; index < end; index++) {
        __builtin_prefetch(vectors + index[SBM_LOOKAHEAD]);
        __builtin_prefetch(labels + index[SBM_LOOKAHEAD]);
        const sbm_floats residual =
            sbm_residual(&self->residuals, expected[labels[*index]], *mark++);
        const sbm_floats passed =
            residual * sbm_to_floats(sbm_load_bytes((const int8_t *)&vectors[*index]));
        sum += passed;
        noise += passed * passed;
        echo += residual * residual * (float)vectors[*index].echo;
    }
    sbm_put(kept->sides[side], sum);
    sbm_put(kept->echo, echo);
    sbm_put(kept->noise, noise);
}

static void sum_weighted(void *context, const sbm_chunk *chunk)
{
    const embedder *self = context;
    weighted_sum *kept = chunk->scratch;
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const uint32_t i = row->node - chunk->first;
        const sbm_label label = ((const sbm_label *)chunk->own[LABELS])[i];
        for (unsigned side = 0; side <= self->directed; index += row->length[side++])
            add_weighted(self, chunk, label, side, index, row->length[side]);
        if (row->flags & SBM_ROW_CONTINUES)
            continue;
        const sbm_block_scale *block = &self->embedding->scales[label];
        const float degree = (float)(chunk->degrees[i][0] + chunk->degrees[i][1]);
        const sbm_floats gain = block->scale / (degree + block->damping) * axes_only;
        sbm_floats sum = sbm_load(kept->sides[0]);
        if (self->directed)
            sum = sbm_to_floats(combine_sides(sbm_round(sum), sbm_round(sbm_load(kept->sides[1]))));
        const sbm_floats echo = sbm_load(kept->echo) * ((1 - 1 / SBM_MAX(degree, 1)) / INT8_MAX);
        put_raw(chunk, i, (sum - echo * vector_before(chunk, i)) * gain,
                sbm_across_sum(sbm_load(kept->noise) * gain * gain));
        *kept = (weighted_sum){0};
    }
}

static void centre_vectors(void *context, const sbm_chunk *chunk)
{
    const embedder *self = context;
    const sbm_label *labels = chunk->own[LABELS];
    sbm_vector *vectors = chunk->own[NEXT];
    int64_t outliers = 0;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const centre *block = &self->centres[labels[i]];
        const sbm_floats raw = sbm_to_floats(sbm_load_bytes((const int8_t *)&vectors[i]));
        const sbm_floats x = (raw - sbm_load(block->mean)) * block->factor;
        const float square = square_length(x);
        const float shrink = shrinkage(square, INT8_MAX);
        const float damped = (float)(chunk->degrees[i][0] + chunk->degrees[i][1]) +
                             self->embedding->scales[labels[i]].damping;
        const float echo = block->echo * shrink / damped;
        sbm_put_bytes((int8_t *)&vectors[i], sbm_round(x * shrink));
        vectors[i].echo = (int8_t)(SBM_MIN(echo, INT8_MAX) + 0.5F);
        outliers += sbm_is_outlier(square * shrink * shrink, vectors[i].echo, chunk->degrees[i]);
    }
    chunk->sums[0] += outliers;
}

static centre find_centre(const int64_t *sums, double ends, bool summed, sbm_block_scale *block)
{
    centre found = {{0}, 0, 0};
    ends = SBM_MAX(ends, 1);
    double spread = (double)sums[SQUARES] / ends;
    for (unsigned axis = 0; axis < SBM_AXES; axis++) {
        found.mean[axis] = (float)((double)sums[axis] / ends);
        spread -= (double)found.mean[axis] * found.mean[axis];
    }
    const float length = sqrtf((float)SBM_MAX(spread, 1));
    found.factor = SBM_VECTOR_LENGTH / length;
    if (summed) {
        found.echo = INT8_MAX * found.factor * block->scale;
        block->growth = (float)(spread * ends / (double)(sums[NOISE_SQUARES] + 1));
        block->scale = SBM_MIN(block->scale * RAW_LENGTH / length, 8 * block->damping + 8);
    }
    return found;
}

static sbm_status renew(sbm_labelling *labelling, sbm_embedding *embedding, embedder *self,
                        int64_t *sums, bool summed)
{
    const sbm_partition *totals = &labelling->totals;
    sbm_column *next = &embedding->vectors[!embedding->current];
    const bool weighted = self->residuals.expected;
    const bool within = weighted || (summed && embedding->mode == SBM_EMBED_WITHIN);
    sbm_pass pass = {
        .visit = weighted ? sum_weighted
                 : summed ? sum_vectors
                          : draw_vectors,
        .context = self,
        .columns =
            {[LABELS] = {&labelling->labels, within ? SBM_NEAR : 0}, [NEXT] = {next, SBM_WRITE}},
        .scratch_bytes = sizeof(weighted_sum),
        .sums = sums,
        .sum_count = (size_t)totals->blocks * SUMS};
    if (summed) {
        pass.columns[CURRENT].column = &embedding->vectors[embedding->current];
        pass.columns[CURRENT].use = SBM_NEAR;
    }
    SBM_TRY((summed ? sbm_pass_run : sbm_sweep_run)(labelling->graph, &pass));
    embedding->current = !embedding->current;
    if (!summed && is_profile(embedding->mode))
        return SBM_OK;
    for (size_t r = 0; r < totals->blocks; r++)
        self->centres[r] =
            find_centre(sums + r * SUMS, (double)(totals->ends[0][r] + totals->ends[1][r]), summed,
                        &embedding->scales[r]);

    int64_t outliers = 0;
    sbm_pass sweep = {
        .visit = centre_vectors,
        .context = self,
        .columns = {[LABELS] = {&labelling->labels, SBM_READ}, [NEXT] = {next, SBM_WRITE}},
        .sums = &outliers,
        .sum_count = 1};
    SBM_TRY(sbm_sweep_run(labelling->graph, &sweep));
    embedding->outliers = (uint64_t)outliers;
    return SBM_OK;
}

static sbm_status advance(sbm_labelling *labelling, sbm_embedding *embedding, uint64_t key,
                          bool summed)
{
    sbm_job *job = labelling->graph->job;
    embedder self = {.embedding = embedding, .directed = labelling->totals.sides == 2, .key = key};
    self.centres = sbm_alloc(job, embedding->blocks, sizeof(centre), "the nodes' vectors");
    int64_t *sums = sbm_alloc(job, embedding->blocks, SUMS * sizeof *sums, "the nodes' vectors");
    if (summed && embedding->mode >= SBM_EMBED_WEIGHTS)
        (void)sbm_residuals_open(&labelling->totals, &self.residuals);
    if (self.centres && sums && sbm_job_status(job) == SBM_OK)
        (void)renew(labelling, embedding, &self, sums, summed);
    sbm_free(job, self.residuals.expected);
    sbm_free(job, sums);
    sbm_free(job, self.centres);
    return sbm_job_status(job);
}

/* A pair that is an edge with probability p has the variance p (1 − p), and both the noise in a sum
 * and a vector's echo grow with that. Taking it for p would hide every pattern in a dense graph.
 * This is the mean of 1 − p over the edges that block r sums. */
static float edge_variance(const sbm_partition *totals, sbm_embed_mode mode, uint32_t r)
{
    const bool within = mode == SBM_EMBED_WITHIN;
    double edges = 1;
    double variance = 1;
    for (unsigned side = 0; side < totals->sides; side++) {
        for (uint32_t t = within ? r : 0; t < (within ? r + 1 : totals->blocks); t++) {
            const double links = (double)sbm_side_links(totals, side, r, t);
            edges += links;
            variance += links * (1 - links / ((double)totals->size[r] * (double)totals->size[t]));
        }
    }
    return (float)(variance / edges);
}

static sbm_status start(sbm_labelling *labelling, sbm_embed_mode mode, uint64_t key,
                        sbm_embedding *embedding)
{
    const sbm_partition *totals = &labelling->totals;
    SBM_TRY(sbm_labelling_count(labelling));
    SBM_TRY(sbm_embedding_open(labelling->graph, totals->blocks, embedding));
    /* A block of a two-mode graph has no edges within it. */
    if (totals->left_nodes && mode == SBM_EMBED_WITHIN)
        mode = SBM_EMBED_ACROSS;
    embedding->mode = mode;
    for (uint32_t r = 0; r < totals->blocks; r++) {
        const float degree =
            (float)(totals->ends[0][r] + totals->ends[1][r] + 1) / (float)totals->size[r];
        embedding->scales[r] = (sbm_block_scale){.damping = degree / 2,
                                                 .scale = sqrtf(degree),
                                                 .variance = edge_variance(totals, mode, r)};
    }
    return advance(labelling, embedding, key, false);
}

static sbm_status step(sbm_labelling *labelling, sbm_embedding *embedding)
{
    return advance(labelling, embedding, 0, true);
}

const sbm_embed_kernels SBM_KERNEL(sbm_embed) = {start, step};
