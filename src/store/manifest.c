#include "store/manifest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "sbm/store.h"

/* The text is JSON for the sake of other programs. Here it is read by picking out the values,
 * formatting them again and comparing the bytes, so no change to the file goes unnoticed. */
static const struct field {
    const char *key;
    size_t offset;
    bool hexadecimal;
    uint64_t since; /* the first version that has it */
} FIELDS[] = {
    {"nodes", offsetof(sbm_manifest, nodes), false, 1},
    {"edges", offsetof(sbm_manifest, edges), false, 1},
    {"directed", offsetof(sbm_manifest, directed), false, 1},
    {"left_nodes", offsetof(sbm_manifest, left_nodes), false, 2},
    {"weights", offsetof(sbm_manifest, weights), false, 2},
    {"max_degree", offsetof(sbm_manifest, max_degree), false, 1},
    {"self_loops", offsetof(sbm_manifest, self_loops), false, 1},
    {"duplicates", offsetof(sbm_manifest, duplicates), false, 1},
    {"shards", offsetof(sbm_manifest, shards), false, 1},
    {"index_xxh3", offsetof(sbm_manifest, index_checksum), true, 1},
    {"names_bytes", offsetof(sbm_manifest, names_bytes), false, 1},
    {"names_xxh3", offsetof(sbm_manifest, names_checksum), true, 1},
};

void sbm_record_damage(sbm_job *job, const char *path, const char *symptom)
{
    sbm_record_failure(job, SBM_ERROR_DAMAGED,
                       "%s: the store is damaged (%s); restore it from a copy, or run sbm-ingest "
                       "again",
                       path, symptom);
}

size_t sbm_manifest_format(const sbm_manifest *manifest, char *text)
{
    size_t length = (size_t)snprintf(text, SBM_MANIFEST_BYTES,
                                     "{\n  \"format\": %s,\n  \"version\": %" PRIu64 ",\n",
                                     SBM_STORE_SIGNATURE, manifest->version);
    for (size_t i = 0; i < SBM_COUNT(FIELDS); i++) {
        if (FIELDS[i].since > manifest->version)
            continue;
        uint64_t value = 0;
        memcpy(&value, (const char *)manifest + FIELDS[i].offset, sizeof value);
        length += (size_t)snprintf(text + length, SBM_MANIFEST_BYTES - length,
                                   FIELDS[i].hexadecimal ? "  \"%s\": \"%016" PRIx64 "\",\n"
                                                         : "  \"%s\": %" PRIu64 ",\n",
                                   FIELDS[i].key, value);
    }
    const uint64_t checksum = XXH3_64bits(text, length);
    return length + (size_t)snprintf(text + length, SBM_MANIFEST_BYTES - length,
                                     "  \"xxh3\": \"%016" PRIx64 "\"\n}\n", checksum);
}

/* 0 if the key is absent. */
static uint64_t find_value(const char *text, const char *key, bool hexadecimal)
{
    char quoted[32];
    const int length = snprintf(quoted, sizeof quoted, "\"%s\"", key);
    const char *place = strstr(text, quoted);
    if (!place)
        return 0;
    place += length;
    return strtoull(place + strspn(place, ": \""), NULL, hexadecimal ? 16 : 10);
}

static bool is_possible(const sbm_manifest *manifest)
{
    return manifest->nodes >= 1 && manifest->nodes <= SBM_MAX_NODES &&
           manifest->edges <= SBM_MAX_EDGES && manifest->directed <= 1 &&
           manifest->max_degree < 2 * manifest->nodes && manifest->shards >= 1 &&
           manifest->shards <= UINT32_MAX && manifest->left_nodes < manifest->nodes &&
           manifest->weights <= SBM_WEIGHTS_SIGNED;
}

sbm_status sbm_manifest_parse(sbm_job *job, const char *path, const char *text, size_t length,
                              sbm_manifest *manifest)
{
    char copy[SBM_MANIFEST_BYTES + 1] = {0};
    memcpy(copy, text, SBM_MIN(length, SBM_MANIFEST_BYTES));
    if (!strstr(copy, SBM_STORE_SIGNATURE))
        return sbm_fail(job, SBM_ERROR_DAMAGED,
                        "%s is damaged, or is not the manifest of a store; make a store with "
                        "sbm-ingest",
                        path);
    const uint64_t version = find_value(copy, "version", false);
    if (version > SBM_STORE_VERSION)
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "%s: the store has format version %" PRIu64 ", and this release reads up "
                        "to version %d; use a newer sbm, or run sbm-ingest again",
                        path, version, SBM_STORE_VERSION);

    manifest->version = version;
    for (size_t i = 0; i < SBM_COUNT(FIELDS); i++) {
        const uint64_t value = find_value(copy, FIELDS[i].key, FIELDS[i].hexadecimal);
        memcpy((char *)manifest + FIELDS[i].offset, &value, sizeof value);
    }
    if (sbm_manifest_format(manifest, copy) != length || memcmp(copy, text, length) != 0)
        return sbm_fail_damaged(job, path, "its checksum differs");
    if (!is_possible(manifest))
        return sbm_fail_damaged(job, path, "its counts are impossible");
    return SBM_OK;
}
