/* The manifest: a store's version and counts, and the checksums from which all others hang. */
#ifndef SBM_STORE_MANIFEST_H
#define SBM_STORE_MANIFEST_H

#include "base/job.h"
#include "base/weight.h"

#define SBM_STORE_VERSION 2
#define SBM_STORE_SIGNATURE "\"sbm-store\""
#define SBM_MANIFEST_BYTES 1024

typedef struct sbm_manifest {
    uint64_t nodes, edges, directed, max_degree;
    uint64_t self_loops, duplicates;
    uint64_t shards, index_checksum;
    uint64_t names_bytes, names_checksum; /* 0 in a temporary store, which has no names */
    uint64_t version;                     /* the fields that it lacks are 0 */

    uint64_t left_nodes; /* 0 unless the graph has two modes */
    uint64_t weights;    /* an sbm_weight_kind */
} sbm_manifest;

/* Fills `text`, of SBM_MANIFEST_BYTES, and returns its length. */
size_t sbm_manifest_format(const sbm_manifest *manifest, char *text);

/* `path` is for messages. */
sbm_status sbm_manifest_parse(sbm_job *job, const char *path, const char *text, size_t length,
                              sbm_manifest *manifest);

/* Records that a store's file is damaged, with the remedy. */
void sbm_record_damage(sbm_job *job, const char *path, const char *symptom);
#define sbm_fail_damaged(job, path, symptom)                                                       \
    (sbm_record_damage(job, path, symptom), SBM_ERROR_DAMAGED)

#endif
