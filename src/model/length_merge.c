/* What merging two blocks does to the description length. */
#include "base/budget.h"
#include "model/length_terms.h"
#include "model/weights/length.h"

/* The costs of this many blocks' weights are within what a fit sets aside for sundries. */
enum { MOST_REMEMBERED_BLOCKS = 160 };

static void set_bit(uint64_t *bits, size_t bit, bool on)
{
    bits[bit / 64] |= (uint64_t)on << bit % 64;
}

sbm_status sbm_supports_open(const sbm_partition *partition, sbm_supports *supports)
{
    const unsigned sides = partition->sides;
    supports->block_words = sbm_divide_up(partition->blocks, 64);
    supports->words = sides * supports->block_words + sbm_divide_up(partition->classes->tabled, 64);
    const size_t k = partition->blocks;
    const bool remembers = partition->weighting && k <= MOST_REMEMBERED_BLOCKS;
    supports->bits = sbm_alloc(partition->job, k * (supports->words + remembers * k),
                               sizeof(uint64_t), "the k×k tables");
    if (!supports->bits)
        return SBM_ERROR_MEMORY;
    supports->weight_costs = remembers ? (void *)(supports->bits + k * supports->words) : NULL;
    for (uint32_t r = 0; r < partition->blocks; r++) {
        sbm_remember_weight_costs(partition, supports, r, r);
        for (uint32_t first = 0; first < partition->blocks; first += 64) {
            uint64_t word = 0;
            for (uint32_t t = first; t < SBM_MIN(first + 64, partition->blocks); t++)
                word |= (uint64_t)(sbm_partition_links(partition, r, t) != 0) << t % 64;
            support_of(supports, r, 0)[first / 64] = word;
            for (; sides == 2 && word; word &= word - 1)
                set_bit(support_of(supports, first + __builtin_ctzll(word), 1), r, true);
        }
    }
    for (size_t c = 0; c < partition->classes->tabled; c++)
        for (uint32_t r = 0; r < partition->blocks; r++)
            set_bit(support_of(supports, r, sides), c,
                    partition->by_degree[c * partition->stride + r] != 0);
    return SBM_OK;
}

static double shared_links_change(const sbm_partition *partition, const sbm_supports *supports,
                                  unsigned side, sbm_block_id r, sbm_block_id s)
{
    const uint64_t *a = support_of(supports, r, side);
    const uint64_t *b = support_of(supports, s, side);
    double change = 0;
    for (size_t word = 0; word < supports->block_words; word++) {
        for (uint64_t both = a[word] & b[word]; both; both &= both - 1) {
            const uint32_t t = word * 64 + __builtin_ctzll(both);
            const int64_t from = sbm_side_links(partition, side, r, t);
            if (t != r && t != s)
                change += transfer(partition, from, sbm_side_links(partition, side, s, t), from);
        }
    }
    return change;
}

double sbm_merge_change(const sbm_partition *partition, const sbm_supports *supports,
                        sbm_block_id r, sbm_block_id s)
{
    const corner before = corner_of(partition, r, s);
    const corner after = {.ss = before.rr + before.ss + before.rs + before.sr,
                          .s_size = before.r_size + before.s_size};
    double change =
        block_cost(partition, after.s_size, partition->ends[0][r] + partition->ends[0][s],
                   partition->ends[1][r] + partition->ends[1][s]) -
        partition->cost[r] - partition->cost[s] + corner_cost(partition, after) -
        corner_cost(partition, before);
    for (unsigned side = 0; side < partition->sides; side++)
        change += shared_links_change(partition, supports, side, r, s);
    if (partition->weighting)
        change += sbm_weights_merge_change(partition, supports, r, s, &(int64_t){0});
    return change + partition->model->rest_of_merge(partition, supports, r, s);
}

/* The bits for `from` stay set in other blocks, which is harmless: its totals are now 0. */
void sbm_merge_apply(sbm_partition *partition, sbm_supports *supports, sbm_block_id to,
                     sbm_block_id from)
{
    int64_t cells = 0;
    if (partition->weighting)
        (void)sbm_weights_merge_change(partition, supports, to, from, &cells);
    partition->cells += cells;
    sbm_partition_join(partition, to, from);
    price_block(partition, to);
    price_block(partition, from);
    sbm_remember_weight_costs(partition, supports, to, partition->blocks);
    for (size_t word = 0; word < supports->words; word++)
        support_of(supports, to, 0)[word] |= support_of(supports, from, 0)[word];
    for (uint32_t t = 0; t < partition->blocks; t++) {
        for (unsigned side = 0; side < partition->sides; side++) {
            uint64_t *bits = support_of(supports, t, side);
            set_bit(bits, to, bits[from / 64] >> from % 64 & 1);
        }
    }
}
