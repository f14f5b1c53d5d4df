#include "api/pack.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fit/saved/reader.h"
#include "output/writers.h"

#define MAGIC "sbm-pack"

enum { MOST_FILES = 16, GAP = 64 };

typedef struct entry {
    char name[SBM_FOLDER_NAME_BYTES]; /* empty in an entry that is not used */
    uint64_t offset, size;
} entry;

typedef struct pack_index {
    char magic[sizeof MAGIC - 1];
    entry files[MOST_FILES];
} pack_index;

sbm_status sbm_map(const sbm_file *file, sbm_mapping *mapping)
{
    uint64_t size = 0;
    SBM_TRY(sbm_file_size(file, &size));
    const char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file->descriptor, 0);
    if (bytes == MAP_FAILED)
        return sbm_fail_errno(file->job, "cannot map %s", file->name);
    *mapping = (sbm_mapping){bytes, size};
    return SBM_OK;
}

void sbm_unmap(sbm_mapping *mapping)
{
    if (mapping->bytes)
        (void)munmap((void *)mapping->bytes, mapping->size);
    *mapping = (sbm_mapping){0};
}

/* Closes the file. */
static sbm_status make_result(sbm_job *job, sbm_file *pack, sbm_result **result)
{
    sbm_result made = {0};
    if (sbm_job_status(job) == SBM_OK && sbm_map(pack, &made.pack) == SBM_OK) {
        *result = malloc(sizeof made);
        if (*result)
            **result = made;
        else
            sbm_record_failure(job, SBM_ERROR_MEMORY, "the system has no memory for a result");
    }
    if (!*result)
        sbm_unmap(&made.pack);
    (void)sbm_file_close(pack);
    return *result ? SBM_OK : sbm_job_status(job);
}

static sbm_status add_file(const sbm_file *pack, const char *path, entry *file)
{
    static const char gap[GAP] = {0};
    sbm_file source;
    SBM_TRY(sbm_file_size(pack, &file->offset));
    SBM_TRY(sbm_file_open(pack->job, path, O_RDONLY | O_NONBLOCK, &source));
    if (sbm_file_size(&source, &file->size) == SBM_OK)
        (void)sbm_file_copy(&source, pack);
    (void)sbm_file_close(&source);
    SBM_TRY(sbm_job_status(pack->job));
    return sbm_file_append(pack, gap, sizeof gap);
}

static sbm_status fill_pack(const sbm_file *pack, const char *directory)
{
    pack_index index = {0};
    memcpy(index.magic, MAGIC, sizeof index.magic);
    SBM_TRY(sbm_file_append(pack, &index, sizeof index));
    for (size_t i = 0; i < MOST_FILES && SBM_FIT_OUTPUT.files[i]; i++) {
        const char *name = SBM_FIT_OUTPUT.files[i];
        char path[PATH_MAX];
        SBM_TRY(sbm_path_join(pack->job, path, directory, name));
        const bool needed = i == 0 || strcmp(name, SBM_MEMBERSHIPS_NAME) == 0;
        if (!needed && access(path, F_OK) != 0)
            continue;
        memcpy(index.files[i].name, name, strlen(name) + 1);
        SBM_TRY(add_file(pack, path, &index.files[i]));
    }
    return sbm_file_write(pack, 0, &index, sizeof index);
}

sbm_status sbm_pack_fit(sbm_job *job, const char *directory, sbm_result **result)
{
    sbm_file pack;
    SBM_TRY(sbm_file_open_spill(job, &pack));
    (void)fill_pack(&pack, directory);
    return make_result(job, &pack, result);
}

static sbm_status start(const sbm_settings *settings, uint64_t bytes, sbm_unpacked *call,
                        sbm_error *error)
{
    call->folder = (sbm_folder){0};
    const sbm_runtime runtime =
        sbm_folder_runtime(&settings->runtime, &call->folder, bytes <= SBM_FOLDER_MEMORY_BYTES);
    return sbm_job_start(&call->job, &runtime, error);
}

sbm_status sbm_result_load(const char *directory, const sbm_settings *settings, sbm_result **result,
                           sbm_error *error)
{
    sbm_unpacked call;
    sbm_saved_reader saved;
    uint64_t bytes = 0;
    *result = NULL;
    SBM_TRY(start(settings, 0, &call, error));
    if (sbm_saved_open(&call.job, directory, &saved) == SBM_OK)
        (void)sbm_file_size(&saved.file, &bytes);
    sbm_saved_close(&saved);
    SBM_TRY(sbm_job_status(&call.job));
    SBM_TRY(start(settings, 4 * bytes, &call, error)); /* the tables take a few times the model */
    return sbm_pack_fit(&call.job, directory, result);
}

static bool is_pack(const char *bytes, size_t size)
{
    pack_index index;
    if (size < sizeof index + GAP)
        return false;
    memcpy(&index, bytes, sizeof index);
    bool good = memcmp(index.magic, MAGIC, sizeof index.magic) == 0;
    for (const entry *file = index.files; file < index.files + MOST_FILES; file++)
        good = good && !file->name[sizeof file->name - 1] && file->offset <= size - GAP &&
               file->size <= size - GAP - file->offset &&
               (!*file->name || !bytes[file->offset + file->size]);
    return good;
}

sbm_status sbm_result_from_bytes(const void *pack, size_t size, const sbm_settings *settings,
                                 sbm_result **result, sbm_error *error)
{
    sbm_unpacked call;
    sbm_file copy;
    *result = NULL;
    SBM_TRY(start(settings, size, &call, error));
    if (!is_pack(pack, size))
        return sbm_fail(&call.job, SBM_ERROR_DAMAGED, "these bytes are no whole fit");
    SBM_TRY(sbm_file_open_spill(&call.job, &copy));
    (void)sbm_file_append(&copy, pack, size);
    return make_result(&call.job, &copy, result);
}

const char *sbm_result_bytes(const sbm_result *result, const char *name, size_t *size)
{
    const pack_index *index = (const void *)result->pack.bytes;
    *size = name ? 0 : result->pack.size;
    for (const entry *file = index->files; name && file < index->files + MOST_FILES; file++) {
        if (*name && strcmp(file->name, name) == 0) {
            *size = file->size;
            return result->pack.bytes + file->offset;
        }
    }
    return name ? NULL : result->pack.bytes;
}

/* Copies call this after each MiB, so that a large fit stays under the cap. */
static void give_back_pages(const sbm_result *result)
{
    (void)madvise((void *)result->pack.bytes, result->pack.size, MADV_DONTNEED);
}

void sbm_result_copy(const sbm_result *result, void *pack)
{
    const size_t size = result->pack.size;
    for (size_t done = 0; done < size; done += SBM_MIB) {
        memcpy((char *)pack + done, result->pack.bytes + done, SBM_MIN(SBM_MIB, size - done));
        give_back_pages(result);
    }
}

static sbm_status unpack(sbm_job *job, const sbm_result *result, const char *directory,
                         const char *const *names)
{
    for (; *names; names++) {
        size_t size = 0;
        const char *bytes = sbm_result_bytes(result, *names, &size);
        char path[PATH_MAX];
        sbm_file file;
        if (!bytes)
            continue;
        SBM_TRY(sbm_path_join(job, path, directory, *names));
        SBM_TRY(sbm_file_open(job, path, O_WRONLY | O_CREAT | O_TRUNC, &file));
        for (size_t done = 0; done < size && sbm_job_poll(job) == SBM_OK; done += SBM_MIB) {
            (void)sbm_file_append(&file, bytes + done, SBM_MIN(SBM_MIB, size - done));
            give_back_pages(result);
        }
        (void)sbm_file_close(&file);
        SBM_TRY(sbm_job_status(job));
    }
    return SBM_OK;
}

sbm_status sbm_unpack_model(const sbm_result *result, const sbm_settings *settings,
                            sbm_unpacked *unpacked, sbm_error *error)
{
    static const char *const model[] = {SBM_SAVED_FIT_NAME, SBM_SAVED_LINKS_NAME,
                                        SBM_HIERARCHY_NAME, NULL};
    SBM_TRY(start(settings, result->pack.size, unpacked, error));
    unpacked->folder.filling = true;
    const sbm_status status = unpack(&unpacked->job, result, SBM_FOLDER, model);
    unpacked->folder.filling = false;
    return status;
}

sbm_status sbm_result_save(const sbm_result *result, const char *directory,
                           const sbm_settings *settings, sbm_error *error)
{
    sbm_job job;
    sbm_staging *staging = NULL;
    SBM_TRY(sbm_job_start(&job, &settings->runtime, error));
    SBM_TRY(sbm_staging_claim(&job, directory, &SBM_FIT_OUTPUT, settings->fit.force, &staging));
    if (unpack(&job, result, sbm_staging_path(staging), SBM_FIT_OUTPUT.files) == SBM_OK)
        (void)sbm_staging_commit(staging);
    sbm_staging_release(staging);
    return sbm_job_status(&job);
}

void sbm_result_close(sbm_result *result)
{
    if (result)
        sbm_unmap(&result->pack);
    free(result);
}
