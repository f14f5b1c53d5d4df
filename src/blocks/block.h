/* The number of a block, or of a group of blocks. There can be as many as there are nodes. */
#ifndef SBM_BLOCKS_BLOCK_H
#define SBM_BLOCKS_BLOCK_H

#include <stdint.h>

typedef uint32_t sbm_block_id;

#define SBM_NO_BLOCK UINT32_MAX

/* A node's block where the tables are k×k, so that k is small. Neighbours read these at random, and
 * twice as many fit in the processor's cache. */
typedef uint16_t sbm_label;

#endif
