/* The codec, the order of ids, the manifest, and lists on their way through a store. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scratch.h"
#include "store/builder.h"
#include "store/codec.h"
#include "store/manifest.h"
#include "store/names.h"

static void check_codec(const sbm_job *job, unsigned width, uint32_t count)
{
    enum { MOST = 70 };
    uint32_t entries[MOST], found[MOST + SBM_CODEC_WRITE_SLACK];
    uint8_t packed[4 * MOST + SBM_CODEC_READ_SLACK], expected[sizeof packed];
    const size_t bytes = (count * width + 7) / 8;
    memset(packed, 0xff, sizeof packed);
    memset(expected, 0xff, sizeof expected);
    memset(expected, 0, bytes);
    for (uint32_t i = 0; i < count; i++) {
        entries[i] = (uint32_t)(sbm_hash(width, i) >> (64 - width));
        for (unsigned bit = 0; bit < width; bit++)
            expected[(i * width + bit) / 8] |= (entries[i] >> bit & 1) << (i * width + bit) % 8;
    }
    sbm_pack(entries, width, count, packed);
    assert_memory_equal(packed, expected, sizeof packed);

    const uint32_t last = (uint32_t)((UINT64_C(7) << width) / 8);
    sbm_unpack_kernel *kernels[] = {sbm_unpack_portable, SBM_PICK(job, sbm_unpack)};
    for (size_t kernel = 0; kernel < SBM_COUNT(kernels); kernel++) {
        kernels[kernel](packed, width, count, last, found);
        for (uint32_t i = 0; i < count; i++)
            assert_int_equal(found[i], SBM_MIN(entries[i], last));
    }
}

static void codec_is_exact_at_every_width(void **state)
{
    for (unsigned bits = 0; bits < 31; bits++) {
        const uint32_t nodes = (UINT32_C(1) << bits) + 1;
        assert_in_range(sbm_codec_width(nodes), bits + 1, 32);
        for (uint32_t count = 0; count <= 70; count++)
            check_codec(&((scratch *)*state)->job, sbm_codec_width(nodes), count);
    }
}

static void numbers_come_first_by_value(void **state)
{
    (void)state;
    static const char *const ids[] = {"0",
                                      "2",
                                      "10",
                                      "2147483648",
                                      "999999999999999999",
                                      "1000000000000000000",
                                      "1000000000000000001",
                                      "9999999999999999999",
                                      "18446744073709551616",
                                      "100000000000000000000000",
                                      "-1",
                                      "00",
                                      "007",
                                      "1.5",
                                      "10a",
                                      "2 ",
                                      "A",
                                      "a",
                                      "aaaaaaaa",
                                      "aaaaaaaab",
                                      "aaaaaaac",
                                      "\xc3\xa9",
                                      "\xff"};
    for (size_t i = 0; i < SBM_COUNT(ids); i++)
        for (size_t j = 0; j < SBM_COUNT(ids); j++) {
            const int order = sbm_name_compare(ids[i], strlen(ids[i]), ids[j], strlen(ids[j]));
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
}

static void check_manifest(scratch *place, sbm_manifest written)
{
    sbm_manifest read;
    char text[SBM_MANIFEST_BYTES];
    const size_t length = sbm_manifest_format(&written, text);
    assert_ok(sbm_manifest_parse(&place->job, "m", text, length, &read));
    assert_memory_equal(&read, &written, sizeof read);
    for (size_t bit = 0; bit < 8 * length; bit++) {
        assert_int_not_equal(sbm_manifest_parse(&place->job, "m", text, bit / 8, &read), SBM_OK);
        text[bit / 8] ^= (char)(1 << bit % 8);
        assert_int_not_equal(sbm_manifest_parse(&place->job, "m", text, length, &read), SBM_OK);
        text[bit / 8] ^= (char)(1 << bit % 8);
    }
}

static void manifest_notices_every_flip_and_cut(void **state)
{
    sbm_manifest manifest = {5, 7, 1, 4, 2, 3, 1, UINT64_MAX - 9, 10, 0xabc, .version = 1};
    check_manifest(*state, manifest);
    manifest.version = 2;
    manifest.left_nodes = 2;
    manifest.weights = SBM_WEIGHTS_COUNTS;
    check_manifest(*state, manifest);
}

/* The builder does not look for the other end of an edge, so any sorted lists will do. Node 7 spans
 * shards, and others sit on either side of a record's limit. */
enum { NODES = 1 << 21, LISTED = 3000 };

static uint32_t degree_of(uint32_t node, unsigned side)
{
    if (node == 7)
        return 600000 + 2 * side;
    if (node % 500 < 5)
        return SBM_RECORD_ENTRIES / 2 + (side ? node % 500 - 2 : 0);
    return node % 9 == 0 ? 0 : (uint32_t)sbm_hash(node, side) % (node % 4 ? 30 : 1500);
}

static uint32_t entry_of(uint32_t node, unsigned side, uint32_t index)
{
    return 3 * index + (node + side) % 3;
}

static void build(scratch *place, uint32_t nodes, bool directed)
{
    sbm_builder *builder = NULL;
    assert_ok(sbm_builder_open(&place->job, place->directory, nodes, directed, false, &builder));
    for (uint32_t list = 0; list < 2 * LISTED; list += 2 - directed) {
        const uint32_t node = list / 2, degree = degree_of(node, list % 2);
        for (uint32_t done = 0; done < degree;) {
            uint32_t part[777], count = 0;
            for (; count < SBM_COUNT(part) && done < degree; count++)
                part[count] = entry_of(node, list % 2, done++);
            assert_ok(sbm_builder_add(builder, node, list % 2, part, NULL, count));
        }
    }
    assert_ok(sbm_builder_finish(builder, 0, 0));
    sbm_builder_close(builder);
}

static uint32_t check_node(sbm_cursor *cursor, const sbm_shape *shape, uint32_t node)
{
    const uint32_t out = node < LISTED ? degree_of(node, 0) : 0;
    const uint32_t total = out + (node < LISTED ? degree_of(node, 1) : 0);
    uint32_t done = 0;
    do {
        sbm_record record;
        assert_ok(sbm_cursor_next(cursor, &record));
        const uint32_t expected[] = {node, out, total - out, done,
                                     SBM_MIN(total - done, SBM_RECORD_ENTRIES)};
        assert_memory_equal(&record, expected, sizeof expected);
        for (uint32_t i = 0; i < record.count; i++, done++)
            if (sbm_unpack_one(record.packed, shape->width, i, shape->nodes - 1) !=
                entry_of(node, done >= out, done >= out ? done - out : done))
                fail();
    } while (done < total);
    return total;
}

static void lists_come_back_in_any_order(void **state)
{
    scratch *place = *state;
    build(place, NODES, true);
    sbm_store *store = NULL;
    sbm_cursor *cursor = NULL;
    assert_ok(sbm_store_open(&place->job, place->directory, &store));
    const size_t before = sbm_budget_left(&place->job);
    assert_ok(sbm_cursor_open(store, &cursor));
    assert_true(before - sbm_budget_left(&place->job) <= SBM_CURSOR_BYTES);
    const sbm_shape *shape = sbm_store_shape(store);
    assert_int_equal(shape->max_degree, 1200002);

    uint64_t entries = 0;
    for (uint32_t node = 0; node < LISTED + 10; node++) {
        assert_true(sbm_store_entries_before(store, node) <=
                    sbm_store_entries_before(store, node + 1));
        entries += check_node(cursor, shape, node);
    }
    assert_int_equal(shape->edges, entries / 2);
    for (uint32_t i = 0; i < 300; i++) {
        const uint32_t node = i < 12 ? 11 - i : (uint32_t)sbm_hash(1, i) % (i % 2 ? LISTED : NODES);
        assert_ok(sbm_cursor_seek(cursor, node));
        (void)check_node(cursor, shape, node);
    }
    assert_ok(sbm_cursor_seek(cursor, NODES - 1));
    (void)check_node(cursor, shape, NODES - 1);
    sbm_cursor_close(cursor);
    sbm_store_close(store);
}

static sbm_cursor *map_first_shard(scratch *place, sbm_store **store)
{
    sbm_cursor *cursor = NULL;
    assert_ok(sbm_store_open(&place->job, place->directory, store));
    assert_ok(sbm_cursor_open(*store, &cursor));
    assert_ok(sbm_cursor_next(cursor, &(sbm_record){0}));
    return cursor;
}

static void a_shard_replaced_between_passes_is_noticed(void **state)
{
    scratch *place = *state;
    build(place, NODES, false);
    sbm_store *store = NULL;
    sbm_cursor *cursor = map_first_shard(place, &store);
    sbm_cursor_close(cursor);

    char path[PATH_MAX];
    assert_ok(sbm_path_join(&place->job, path, place->directory, "shard-000000.mdb"));
    assert_int_equal(truncate(path, 20000), 0);
    assert_ok(sbm_cursor_open(store, &cursor));
    assert_int_equal(sbm_cursor_next(cursor, &(sbm_record){0}), SBM_ERROR_DAMAGED);
    assert_non_null(strstr(place->error.message, path));
    sbm_cursor_close(cursor);
    sbm_store_close(store);
}

static void a_mapped_shard_that_is_cut_or_rewritten_is_noticed(void **state)
{
    scratch *place = *state;
    char path[PATH_MAX];
    assert_ok(sbm_path_join(&place->job, path, place->directory, "shard-000000.mdb"));
    for (int cut = 0; cut < 2; cut++) {
        scratch_restart(place);
        build(place, NODES, false);
        assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[2]){0}, 0), 0);
        sbm_store *store = NULL;
        sbm_cursor *cursor = map_first_shard(place, &store);

        sbm_file file;
        assert_ok(sbm_file_open(&place->job, path, O_WRONLY | (cut ? O_TRUNC : 0), &file));
        assert_ok(sbm_file_write(&file, 20000, "changed", 7));
        assert_ok(sbm_file_close(&file));
        if (cut)
            assert_int_equal(sbm_cursor_seek(cursor, 1), SBM_ERROR_DAMAGED);
        sbm_cursor_close(cursor);
        assert_int_equal(place->error.status, SBM_ERROR_DAMAGED);
        assert_non_null(strstr(place->error.message, path));
        sbm_store_close(store);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(codec_is_exact_at_every_width),
        scratch_test(numbers_come_first_by_value),
        scratch_test(manifest_notices_every_flip_and_cut),
        scratch_test(lists_come_back_in_any_order),
        scratch_test(a_shard_replaced_between_passes_is_noticed),
        scratch_test(a_mapped_shard_that_is_cut_or_rewritten_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
