/* Many streams of 32-bit words into one spool, each with a small buffer if the spool is on disk. */
#ifndef SBM_BASE_TRAYS_H
#define SBM_BASE_TRAYS_H

#include "base/spool.h"

/* Consecutive words on their way to the file. */
typedef struct sbm_tray {
    uint64_t start;
    uint32_t count;
} sbm_tray;

typedef struct sbm_trays {
    sbm_spool *spool; /* NULL when closed, so zeroed trays may be closed */
    size_t count;     /* 0 if the spool is in memory */
    uint32_t room;
    sbm_tray *trays;
    uint32_t *words;
} sbm_trays;

/* Close them even after a failure. */
sbm_status sbm_trays_open(sbm_spool *spool, size_t count, sbm_trays *trays);
sbm_status sbm_trays_flush(sbm_trays *trays);
void sbm_trays_close(sbm_trays *trays);

/* Where to put the spool's words from `at` on, among the expected ones. Lowers `count` to as many
 * as fit there, though never below SBM_LEAST_TRAY. Thread-safe across trays. */
uint32_t *sbm_trays_room(sbm_trays *trays, size_t tray, uint64_t at, uint32_t *count);

enum { SBM_LEAST_TRAY = 64 };

#endif
