/* Any bytes, under any options, give well-formed ids or a message; both kernels agree; the budget
 * is returned; and any id comes back from a table that we write. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/random.h"
#include "base/table.h"
#include "fuzz.h"
#include "input/rows.h"

/* The build makes a target of its own for each format that changed bytes seldom stay in. */
#ifndef FUZZED_FORMAT
#define FUZZED_FORMAT SBM_FORMAT_AUTO
#endif

/* The last bytes of the data choose the options. Declared nodes cost time, so the sink has a limit.
 */
enum { OPTION_BYTES = 4, MOST_NODES = 20000, PAST_ONE_READ = 300000, GRAPH_MODE = 7 };

typedef struct digest {
    sbm_job *job;
    bool started, bipartite;
    uint64_t sum, nodes;
} digest;

static uint64_t check_id(sbm_id id, bool bipartite)
{
    if (!id.text) {
        REQUIRE(bipartite || id.value < SBM_ID_NUMBER_LIMIT);
        return id.value;
    }
    REQUIRE(id.value >= 1 && id.value <= SBM_MAX_ID_BYTES && !memchr(id.text, 0, id.value));
    char copy[12] = {0};
    memcpy(copy, id.text, SBM_MIN(id.value, sizeof copy - 1));
    const bool canonical = strspn(copy, "0123456789") == id.value && (copy[0] != '0' || !copy[1]);
    REQUIRE(!canonical || strtoull(copy, NULL, 10) >= SBM_ID_NUMBER_LIMIT);
    return XXH3_64bits(id.text, id.value);
}

static sbm_status take_start(void *user, const sbm_input_outlook *outlook)
{
    digest *seen = user;
    REQUIRE(!seen->started);
    seen->started = true;
    seen->bipartite = outlook->bipartite;
    seen->sum = outlook->directed;
    return SBM_OK;
}

static sbm_status take_edges(void *user, const sbm_id *ends, size_t edges)
{
    digest *seen = user;
    REQUIRE(seen->started && edges <= SBM_SINK_BATCH);
    for (size_t i = 0; i < edges; i++)
        seen->sum += sbm_hash(check_id(ends[2 * i], seen->bipartite),
                              check_id(ends[2 * i + 1], seen->bipartite));
    return SBM_OK;
}

static sbm_status take_numbers(void *user, const uint32_t *ends, size_t edges)
{
    REQUIRE(edges <= SBM_SINK_BATCH);
    for (size_t i = 0; i < edges; i++)
        SBM_TRY(take_edges(user, (sbm_id[]){{NULL, ends[2 * i]}, {NULL, ends[2 * i + 1]}}, 1));
    return SBM_OK;
}

static sbm_status take_nodes(void *user, const sbm_id *nodes, size_t count)
{
    digest *seen = user;
    REQUIRE(seen->started && count <= SBM_SINK_BATCH);
    for (size_t i = 0; i < count; i++)
        seen->sum += check_id(nodes[i], seen->bipartite);
    seen->nodes += count;
    return seen->nodes > MOST_NODES ? sbm_fail(seen->job, SBM_ERROR_INPUT, "enough") : SBM_OK;
}

static sbm_status take_list(void *user)
{
    REQUIRE(((digest *)user)->started);
    return SBM_OK;
}

/* Returns the path of a file in memory, which is the same each time. */
static const char *write_file(const void *data, size_t size, size_t repeat_until)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", 0);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    const size_t total = size ? sbm_round_up(SBM_MAX(size, repeat_until), size) : 0;
    char *bytes = malloc(total + 1);
    REQUIRE(bytes);
    for (size_t at = 0; at < total; at += size)
        memcpy(bytes + at, data, size);
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, bytes, total, 0) == (ssize_t)total);
    free(bytes);
    return path;
}

static void check_end(sbm_job *job, sbm_status status)
{
    REQUIRE((status == SBM_OK) == (sbm_job_status(job) == SBM_OK));
    REQUIRE((status == SBM_OK) == (job->error->message[0] == '\0'));
    REQUIRE(atomic_load(&job->charged) == SBM_PROCESS_BYTES);
}

static uint64_t read_graph(const char *path, const sbm_input_options *options, bool portable)
{
    sbm_job job;
    sbm_error error;
    start_job(&job, &error, portable);
    digest seen = {.job = &job};
    const sbm_edge_sink sink = {take_start, take_numbers, take_edges,
                                take_nodes, take_list,    .user = &seen};
    sbm_input_report report;
    check_end(&job, sbm_input_read(&job, &path, 1, options, &sink, &report));
    return seen.sum + report.lines + XXH3_64bits(error.message, strlen(error.message));
}

/* If `expected` is set, it must be the first id of the last row. */
static void read_table(const char *path, sbm_table_kind kind, const sbm_input_options *options,
                       const sbm_id *expected)
{
    sbm_job job;
    sbm_error error;
    start_job(&job, &error, false);
    sbm_rows *rows = NULL;
    sbm_status status = sbm_rows_open(&job, path, kind, options, &rows);
    uint64_t last = 0;
    for (sbm_row row;
         status == SBM_OK && (status = sbm_rows_next(rows, &row)) == SBM_OK && row.line;) {
        last = check_id(row.ids[0], false);
        (void)check_id(row.ids[kind != SBM_TABLE_NODES], false);
    }
    sbm_rows_close(rows);
    check_end(&job, status);
    REQUIRE(!expected || (status == SBM_OK && last == check_id(*expected, false)));
}

static void round_trip(const char *id, size_t length, bool among_numbers)
{
    static char table[SBM_FIELD_BYTES(SBM_MAX_ID_BYTES) + 64];
    size_t digits = 0;
    while (digits < length && id[digits] >= '0' && id[digits] <= '9')
        digits++;
    if (digits == length || length > SBM_MAX_ID_BYTES || memchr(id, 0, length))
        return;
    char *end = stpcpy(table, "node\tblock\tprobability\n");
    end = stpcpy(end, among_numbers ? "1\t0\t1\n2\t0\t1\n" : "");
    end = stpcpy(sbm_table_field(end, id, length), "\t0\t1\n");
    read_table(write_file(table, (size_t)(end - table), 0), SBM_TABLE_CLASSES, NULL,
               &(sbm_id){id, (uint32_t)length});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const columns[] = {NULL, NULL, NULL, NULL, NULL, "2,1", "1,3", "to,from"};
    if (size < OPTION_BYTES)
        return 0;
    size -= OPTION_BYTES;
    const uint8_t *choices = data + size;
    /* Repeating is slow, so it hangs on a hash, which few mutations keep. */
    const bool repeated = XXH3_64bits(data, size) % 1024 == choices[3];
    const char *path = write_file(data, size, repeated ? PAST_ONE_READ : 0);
    const sbm_input_options options = {
        .format = FUZZED_FORMAT                         ? FUZZED_FORMAT
                  : choices[0] % 8 <= SBM_FORMAT_KONECT ? choices[0] % 8
                                                        : SBM_FORMAT_AUTO,
        .direction = choices[0] / 8 % 3,
        .columns = columns[choices[0] / 32],
        .header = choices[1] % 3,
        .comments = choices[1] / 3 % 3,
        .separator = "\0\0\0\0\0\0 \t,;:\1"[choices[1] / 9 % 12],
        .bipartite = choices[2] & 1,
        .skip_missing = choices[2] & 2,
        .literal_ids = choices[2] & 4,
        .nodes = choices[2] & 8 ? path : NULL,
    };
    const unsigned mode = FUZZED_FORMAT ? GRAPH_MODE : choices[2] / 32;
    if (mode <= SBM_TABLE_NODES)
        read_table(path, (sbm_table_kind)mode, &options, NULL);
    else if (mode == SBM_TABLE_NODES + 1)
        round_trip((const char *)data, size, choices[2] & 1);
    else
        REQUIRE(read_graph(path, &options, false) == read_graph(path, &options, true));
    return 0;
}
