/* A result is one mapping: an index, and then each file with zeros after it. */
#ifndef SBM_API_PACK_H
#define SBM_API_PACK_H

#include "api/settings.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/staging.h"
#include "sbm/result.h"

extern const sbm_output_kind SBM_FIT_OUTPUT;

typedef struct sbm_mapping {
    const char *bytes; /* NULL if there is none */
    size_t size;
} sbm_mapping;

struct sbm_result {
    sbm_mapping pack;
};

/* Of a file that is not empty. It outlives the file's descriptor. */
sbm_status sbm_map(const sbm_file *file, sbm_mapping *mapping);
void sbm_unmap(sbm_mapping *mapping);

/* Packs the fit in `directory`. */
sbm_status sbm_pack_fit(sbm_job *job, const char *directory, sbm_result **result);

/* One call on a result. It must not move in memory. */
typedef struct sbm_unpacked {
    sbm_job job;
    sbm_folder folder;
} sbm_unpacked;

/* Starts the job, and puts the model's files in the directory SBM_FOLDER. Close the folder even
 * after a failure. */
sbm_status sbm_unpack_model(const sbm_result *result, const sbm_settings *settings,
                            sbm_unpacked *unpacked, sbm_error *error);

#endif
