/* LMDB 0.9 gives a new file the machine's page size, and has no call to choose another. But it
 * keeps the size that an existing file states. So a shard starts as the two meta pages that LMDB
 * writes where pages have 4 KiB, and a store has the same bytes on every machine. */
#include "store/blank_shard.h"

#include <fcntl.h>
#include <lmdb.h>

#include "store/layout.h"

/* The next file format began under the number 0.9.90. */
_Static_assert(MDB_VERSION_FULL < MDB_VERINT(0, 9, 90), "shards are files of LMDB 0.9");

enum { META_PAGES = 2, META_FLAG = 0x08, DATA_VERSION = 1 };
#define MAGIC 0xBEEFC0DE
#define NO_PAGE UINT64_MAX

/* MDB_db in LMDB's source. The first tree's padding and flags are those of the whole file. */
typedef struct tree {
    uint32_t page_bytes;
    uint16_t flags, depth;
    uint64_t branch_pages, leaf_pages, overflow_pages, entries, root;
} tree;

/* A page's header, and MDB_meta. */
typedef struct meta_page {
    uint64_t number;
    uint16_t padding, flags, bounds[2];
    uint32_t magic, version;
    uint64_t address, map_bytes;
    tree free_pages, records;
    uint64_t last_page, transaction;
} meta_page;

sbm_status sbm_create_blank_shard(sbm_job *job, const char *path)
{
    union {
        char bytes[SBM_PAGE_BYTES];
        meta_page meta;
    } pages[META_PAGES] = {0};
    for (unsigned number = 0; number < META_PAGES; number++)
        pages[number].meta = (meta_page){
            .number = number,
            .flags = META_FLAG,
            .magic = MAGIC,
            .version = DATA_VERSION,
            .map_bytes = SBM_SHARD_BYTES,
            .free_pages = {.page_bytes = SBM_PAGE_BYTES,
                           .flags = MDB_NOSUBDIR | MDB_INTEGERKEY,
                           .root = NO_PAGE},
            .records = {.root = NO_PAGE},
            .last_page = META_PAGES - 1,
        };
    sbm_file file;
    SBM_TRY(sbm_file_open(job, path, O_WRONLY | O_CREAT | O_TRUNC, &file));
    (void)sbm_file_write(&file, 0, pages, sizeof pages);
    (void)sbm_file_close(&file);
    return sbm_job_status(job);
}
