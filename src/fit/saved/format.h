/* The layout of SBM_SAVED_FIT_NAME, for its writer and its reader. Numbers are little-endian.
 *
 *     magic     8 bytes
 *     frames    each a 32-bit size, that many bytes, and their XXH3 seeded with the size's offset
 *
 * The first frame is the header, whose first word is the version in every release. The model
 * follows, then the tagged sections, and the remaining frames hold whole nodes, in the store's
 * order. A node is a word for its id (the number, or SBM_ID_NUMBER_LIMIT plus the length of the
 * text that follows), its degree (out and in if directed), under SBM_LAW_ODDS its θ as a float
 * (likewise), and its memberships of non-zero weight: a block, and 16 bits of weight.
 *
 * A section is a run of frames, of which only the last is empty. A tagged one starts with a frame
 * that holds its sbm_saved_section, and an empty frame follows the last of them.
 *
 * Version 3 has a frame for each row of the connectivity, as doubles. A block takes 16 bits, and is
 * the number that users see. Release 0.1 wrote version 1, which is that without the tagged sections
 * or the frame that ends them.
 *
 * Version 2 has a hierarchy. A block takes 32 bits, and groups are in the tree's numbering. The
 * model is a run of sections:
 *
 *     shrinkage   an sbm_saved_shrinkage
 *     depths      a byte for each block: the depth of its first place (blocks/tree.h)
 *     groups      for each group, tier by tier from 1 to the root, as varints: its number, members,
 *                 degrees (out and in if directed), and Σ d_out d_in or Σ d²
 *     links       a section for each tier from 1 to the root, of pieces of rows, in order
 *
 * A piece is an sbm_saved_piece and its cells. A cell is the varint 2 × gap + (edges > 1), and then
 * the varint of its edges if they are more than 1. The gap is from the piece's previous column, or
 * from 0. Each edge counts once: an undirected row starts at the diagonal. A varint has 7 bits in
 * each byte, the lowest first, and the top bit says that more follow.
 *
 * Version 3 has no counts of edges, and after a holdout version 2 has only the visible ones. Then
 * SBM_SAVED_LINKS_NAME has those of the whole graph. It is the same fit in version 2, without the
 * nodes or any tagged section. */
#ifndef SBM_FIT_SAVED_FORMAT_H
#define SBM_FIT_SAVED_FORMAT_H

#include <stdint.h>

#define SBM_SAVED_FIT_NAME "model.bin"
#define SBM_SAVED_LINKS_NAME "links.bin"
#define SBM_SAVED_MAGIC "sbm-fit\n"

/* sbm-compare and --init read this table when they are given a fit's directory. */
#define SBM_MEMBERSHIPS_NAME "memberships.tsv"
/* This one gives the levels above it. */
#define SBM_HIERARCHY_NAME "hierarchy.tsv"

enum { SBM_SAVED_FIRST = 1, SBM_SAVED_NESTED = 2, SBM_SAVED_DENSE = 3, SBM_SAVED_MAGIC_BYTES = 8 };

/* A reader refuses a tag that it does not know, since the section may change the law. */
typedef enum sbm_saved_section {
    SBM_SECTION_ODDS,  /* the law is SBM_LAW_ODDS; in version 3, has ω as the model has its rows */
    SBM_SECTION_SIDES, /* the graph has two modes; has an sbm_saved_sides */
    SBM_SECTION_WEIGHTS, /* see sbm_saved_weighting */
    /* An sbm_term_law (model/terms.h). Each node has its values after its θ. */
    SBM_SECTION_COVARIATES,
    SBM_SECTION_ORIGIN, /* an sbm_saved_origin */
    SBM_SAVED_SECTIONS
} sbm_saved_section;

/* The left nodes come first, and in version 2 so do the left blocks. */
typedef struct sbm_saved_sides {
    uint32_t left_nodes, left_blocks;
} sbm_saved_sides;

enum { SBM_SAVED_TIERS = 24, SBM_SAVED_WEIGHT_CELL_BYTES = 20 };

/* After this come an sbm_saved_weight_row for each group, tier by tier from 1 to the root, and then
 * each row's cells. All are in the tree's numbering, in either version, and none spans two frames.
 * Each edge counts once: an undirected row starts at the diagonal. */
typedef struct sbm_saved_weighting {
    uint32_t law, height;
    double centre, spread;
    uint64_t cells;
    uint32_t groups[SBM_SAVED_TIERS];
} sbm_saved_weighting;

typedef struct sbm_saved_weight_row {
    uint32_t number, parent, cells;
} sbm_saved_weight_row;

/* Without its padding. */
typedef struct sbm_saved_weight_cell {
    double mean;
    uint32_t to;
    float score,
        deviation; /* under a law of reals, the mean and deviation of the standard scores */
} sbm_saved_weight_cell;

/* A reader holds a frame of links for each tier, so those are smaller. */
enum { SBM_SAVED_FRAME_BYTES = 128 * 1024, SBM_SAVED_LINK_FRAME_BYTES = 32 * 1024 };

typedef struct sbm_saved_header {
    uint32_t version;
    uint32_t degree_corrected, directed; /* 0 or 1 */
    uint32_t nodes, blocks;
    uint32_t slots;      /* the most that a node has */
    uint32_t max_degree; /* no node's is larger */
} sbm_saved_header;

typedef struct sbm_saved_shrinkage {
    double visible;     /* the share of the pairs that the links were counted in */
    double prior_edges; /* a: see fit/law/shrunk_rates.h */
    double most_rate;
} sbm_saved_shrinkage;

/* What a later fit needs to go on from this one. */
typedef struct sbm_saved_origin {
    uint64_t graph, edges; /* the store's identity and edges, the hidden ones too */
    uint64_t nested;       /* 1 if a hierarchy was asked for, and otherwise 0 */
} sbm_saved_origin;

typedef struct sbm_saved_piece {
    uint32_t row, bytes;
} sbm_saved_piece;

static inline unsigned sbm_saved_block_bytes(const sbm_saved_header *header)
{
    return header->version == SBM_SAVED_NESTED ? sizeof(uint32_t) : sizeof(uint16_t);
}

#endif
