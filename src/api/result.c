/* What a result answers. Each call unpacks the model, and does as the program would. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/predict.h"
#include "api/columns.h"
#include "base/table.h"
#include "fit/saved/format.h"
#include "sbm/export.h"
#include "sbm/simulate.h"

sbm_status sbm_result_predict(const sbm_result *result, const sbm_values *sources,
                              const sbm_values *targets, size_t count, const sbm_settings *settings,
                              double *probabilities, double *weights, sbm_error *error)
{
    sbm_unpacked call;
    sbm_pair_arrays pairs = {.sources = sources, .targets = targets, .count = count};
    pairs.probabilities = probabilities;
    pairs.weights = weights;
    if (sbm_unpack_model(result, settings, &call, error) == SBM_OK)
        (void)sbm_predict_arrays(&call.job, SBM_FOLDER, &pairs, settings->allow_unknown);
    sbm_folder_close(&call.folder);
    return error->status;
}

/* The table in a file of the folder. */
static sbm_status read_back(sbm_job *job, const char *name, const char *header,
                            sbm_result_table **table)
{
    static const char end[64] = {0};
    char path[PATH_MAX];
    sbm_file file;
    sbm_mapping text = {0};
    SBM_TRY(sbm_folder_path(job, name, false, path));
    SBM_TRY(sbm_file_open(job, path, O_RDWR | O_APPEND, &file));
    if (sbm_file_append(&file, end, sizeof end) == SBM_OK)
        (void)sbm_map(&file, &text);
    (void)sbm_file_close(&file);
    return text.bytes ? sbm_columns_open(job, name, text, true, header, table)
                      : sbm_job_status(job);
}

static sbm_status export_table(sbm_unpacked *call, const char *name,
                               const sbm_export_options *options, sbm_result_table **table)
{
    sbm_job *job = &call->job;
    char path[PATH_MAX];
    SBM_TRY(sbm_folder_path(job, name, true, path));
    SBM_TRY(sbm_export(SBM_FOLDER, call->folder.files[call->folder.count - 1].descriptor, options,
                       &job->runtime, &(sbm_export_summary){0}, job->error));
    return read_back(job, name, NULL, table);
}

/* A table that was cut between two rows shows only beside fit.json. */
static sbm_status check_rows(sbm_job *job, const sbm_result *result, const char *name,
                             sbm_result_table **table)
{
    const char *key = strcmp(name, "memberships") == 0 ? "nodes"
                      : strcmp(name, "hierarchy") == 0 ? "blocks"
                                                       : NULL;
    size_t size = 0;
    const char *figure = key ? sbm_result_figure(result, key, &size) : NULL;
    if (!key || (figure && strtoull(figure, NULL, 10) == (*table)->rows))
        return SBM_OK;
    sbm_result_table_close(*table);
    *table = NULL;
    return sbm_fail(job, SBM_ERROR_DAMAGED,
                    "the fit's %s.tsv and fit.json disagree on the number of %s; restore them, or "
                    "fit again",
                    name, key);
}

static sbm_status own_table(sbm_job *job, const sbm_result *result, const char *name,
                            sbm_result_table **table)
{
    char file[SBM_FOLDER_NAME_BYTES];
    sbm_mapping text;
    (void)snprintf(file, sizeof file, "%s.tsv", name);
    text.bytes = sbm_result_bytes(result, file, &text.size);
    if (text.bytes) {
        SBM_TRY(sbm_columns_open(job, name, text, false, NULL, table));
        return check_rows(job, result, name, table);
    }
    return sbm_fail(job, SBM_ERROR_USAGE, "this fit has no table '%s'%s",
                    SBM_SHOW(name, strlen(name)),
                    strcmp(name, "posterior") == 0 ? "; fit again with --posterior"
                    : strcmp(name, "descriptions") == 0
                        ? "; fit again with --attributes"
                        : "; among the others are links, hierarchy, thetas and omegas");
}

sbm_status sbm_result_table_open(const sbm_result *result, const char *name, uint32_t level,
                                 const sbm_settings *settings, sbm_result_table **table,
                                 sbm_error *error)
{
    static const char *const exports[] = {[SBM_EXPORT_LINKS] = "links",
                                          [SBM_EXPORT_THETAS] = "thetas",
                                          [SBM_EXPORT_OMEGAS] = "omegas"};
    sbm_unpacked call;
    *table = NULL;
    for (sbm_export_format format = 0; format < SBM_COUNT(exports); format++) {
        if (!exports[format] || strcmp(name, exports[format]) != 0)
            continue;
        if (sbm_unpack_model(result, settings, &call, error) == SBM_OK)
            (void)export_table(&call, name, &(sbm_export_options){format, level}, table);
        sbm_folder_close(&call.folder);
        return error->status;
    }
    SBM_TRY(sbm_job_start(&call.job, &settings->runtime, error));
    return own_table(&call.job, result, name, table);
}

static sbm_status draw(sbm_job *job, const sbm_settings *settings, sbm_result_table **edges,
                       sbm_result_table **truth)
{
    char paths[2][PATH_MAX];
    SBM_TRY(sbm_folder_path(job, "edges", true, paths[0]));
    SBM_TRY(sbm_folder_path(job, "truth", true, paths[1]));
    const sbm_simulate_options options = {.edges = paths[0],
                                          .truth = truth ? paths[1] : NULL,
                                          .seed = settings->fit.seed,
                                          .keep_ids = settings->keep_ids};
    SBM_TRY(sbm_simulate_fitted(SBM_FOLDER, &options, &job->runtime, &(sbm_simulate_summary){0},
                                job->error));
    SBM_TRY(read_back(job, "edges", "source\ttarget\tweight", edges));
    return truth ? read_back(job, "truth", "node\tblock", truth) : SBM_OK;
}

sbm_status sbm_result_simulate(const sbm_result *result, const sbm_settings *settings,
                               sbm_result_table **edges, sbm_result_table **truth, sbm_error *error)
{
    sbm_unpacked call;
    *edges = NULL;
    if (truth)
        *truth = NULL;
    if (sbm_unpack_model(result, settings, &call, error) == SBM_OK &&
        draw(&call.job, settings, edges, truth) != SBM_OK) {
        sbm_result_table_close(*edges);
        *edges = NULL;
    }
    sbm_folder_close(&call.folder);
    return error->status;
}
