/* The number of a block, or of a group of blocks. There can be as many as there are nodes. */
#ifndef SBM_BLOCKS_BLOCK_H
#define SBM_BLOCKS_BLOCK_H

#include <stdint.h>

typedef uint32_t sbm_block_id;

#define SBM_NO_BLOCK UINT32_MAX

#endif
