/* The blocks that the report lists: all of them, or else the largest, which brings their ancestors
 * too. A listed block's *position* counts those before it in its tier. */
#ifndef SBM_OUTPUT_FIGURES_LISTING_H
#define SBM_OUTPUT_FIGURES_LISTING_H

#include "fit/hierarchy.h"

/* Counts fall into grades, which are exact below 16 and then about a tenth wide. */
enum { SBM_GRADES = 8 * 40 };

static inline unsigned sbm_grade_of(uint64_t count)
{
    if (count < 16)
        return (unsigned)count;
    const unsigned shift = sbm_bit_length(count) - 4;
    return SBM_MIN(8 * shift + (unsigned)(count >> shift), SBM_GRADES - 1);
}

static inline uint64_t sbm_least_of_grade(unsigned grade)
{
    return grade < 16 ? grade : (uint64_t)(8 + grade % 8) << (grade / 8 - 1);
}

/* The lowest grade from which on there are at most `*room` items. Takes them from `*room`. */
unsigned sbm_lowest_fitting_grade(const uint64_t items[SBM_GRADES], uint64_t *room);

typedef struct sbm_listing {
    sbm_hierarchy *hierarchy;
    uint64_t sizes[SBM_GRADES];               /* the blocks of all levels, by their members */
    uint32_t count[SBM_MAX_HEIGHT + 1];       /* of the listed ones, by tier */
    sbm_tree_word *words[SBM_MAX_HEIGHT + 1]; /* a bit for each group; NULL if all are listed */
} sbm_listing;

/* Close the listing even after a failure. */
sbm_status sbm_listing_open(sbm_hierarchy *hierarchy, uint32_t most, sbm_listing *listing);
void sbm_listing_close(sbm_listing *listing);

static inline bool sbm_is_listed(const sbm_listing *listing, unsigned tier, sbm_block_id group)
{
    return !listing->words[tier] || listing->words[tier][group / 32].firsts >> group % 32 & 1;
}

static inline uint32_t sbm_listed_position(const sbm_listing *listing, unsigned tier,
                                           sbm_block_id group)
{
    if (!listing->words[tier])
        return group;
    const sbm_tree_word word = listing->words[tier][group / 32];
    return word.before + sbm_count_bits(word.firsts & ((UINT32_C(1) << group % 32) - 1));
}

#endif
