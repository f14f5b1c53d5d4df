/* The values of options, from the text that people type. Each call takes the whole text or fails,
 * and none follows the locale. */
#ifndef SBM_PARSE_H
#define SBM_PARSE_H

#include "input.h"

#define SBM_FORMAT_CHOICES                                                                         \
    "edges, adjacency, matrix, matrix-market, metis, konect, graphml, gexf, gml or pajek"
#define SBM_SEPARATOR_CHOICES "space, tab, comma, semicolon, pipe, :: or one punctuation mark"

SBM_API bool sbm_parse_whole(const char *text, uint64_t *number); /* 25000000, 25e6 */
SBM_API bool sbm_parse_real(const char *text, double *number);    /* finite */
SBM_API bool sbm_parse_size(const char *text, uint64_t *bytes); /* 64M, 1.5g, 2GiB: binary units */

/* K or MIN:MAX, from 1 to SBM_MAX_BLOCKS. */
SBM_API bool sbm_parse_blocks(const char *text, uint32_t *least, uint32_t *most);

SBM_API bool sbm_parse_format(const char *text, sbm_format *format);
SBM_API bool sbm_parse_separator(const char *text, char *separator);

/* Which two columns hold an edge's ends, by the names that sbm_ingest knows in a header. They count
 * from 0. False if there are not two, or if the first may be a key, as in id,user_id,friend_id. */
SBM_API bool sbm_parse_edge_columns(const char *const *names, size_t count, uint32_t ends[2]);

#endif
