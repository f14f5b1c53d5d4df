/* Numbers the different degrees of a graph, out-degrees and in-degrees apart. A graph with m edges
 * has at most about 2√m of them. */
#ifndef SBM_BLOCKS_DEGREE_CLASSES_H
#define SBM_BLOCKS_DEGREE_CLASSES_H

#include "base/job.h"

/* Only so many classes get a row in the tables by block, lest those outgrow the lowest cap. They
 * are the commonest. The others are *rare*, and the search takes their nodes to differ in degree.
 */
enum { SBM_TABLED_CLASSES = 1024 };

typedef struct sbm_degree_class {
    uint32_t degree;
    uint32_t side;
    uint32_t nodes;
} sbm_degree_class;

typedef struct sbm_degree_classes {
    sbm_job *job;
    uint32_t count;
    uint32_t tabled; /* the first so many */
    sbm_degree_class *list;
    uint32_t mask;
    uint32_t *slots; /* a hash table of class + 1, in which a small degree is its own hash */
} sbm_degree_classes;

/* How many there can be, and the memory that they then take. */
uint32_t sbm_most_degree_classes(uint64_t edges, uint32_t max_degree);
size_t sbm_degree_classes_bytes(uint32_t most);

sbm_status sbm_degree_classes_open(sbm_job *job, uint64_t edges, uint32_t max_degree,
                                   sbm_degree_classes *classes);
void sbm_degree_classes_close(sbm_degree_classes *classes);

static inline uint32_t *sbm_degree_slot(const sbm_degree_classes *classes, unsigned side,
                                        uint32_t degree)
{
    const uint32_t step = degree * 2654435761U >> 12 | 1;
    for (uint32_t at = 2 * degree + side;; at += step) {
        uint32_t *slot = &classes->slots[at & classes->mask];
        if (!*slot)
            return slot;
        const sbm_degree_class *found = &classes->list[*slot - 1];
        if (found->degree == degree && found->side == side)
            return slot;
    }
}

static inline void sbm_degree_classes_add(sbm_degree_classes *classes, unsigned side,
                                          uint32_t degree)
{
    uint32_t *slot = sbm_degree_slot(classes, side, degree);
    if (!*slot) {
        classes->list[classes->count] = (sbm_degree_class){degree, side, 0};
        *slot = ++classes->count;
    }
    classes->list[*slot - 1].nodes++;
}

/* Follows the last addition, and may renumber the classes. */
void sbm_degree_classes_finish(sbm_degree_classes *classes, uint32_t most_tabled);

/* The degree must have been added. */
static inline uint32_t sbm_class_of(const sbm_degree_classes *classes, unsigned side,
                                    uint32_t degree)
{
    return *sbm_degree_slot(classes, side, degree) - 1;
}

#endif
