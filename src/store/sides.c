#include "store/sides.h"

#include "store/codec.h"
#include "store/layout.h"
#include "store/names.h"

/* The ids are sorted, so the left ones come first. */
static sbm_status count_left_ids(sbm_names *names, uint32_t nodes, uint32_t *left)
{
    uint32_t found = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        sbm_name name;
        SBM_TRY(sbm_names_next(names, &name));
        if (!sbm_has_side_prefix(name.text, name.length))
            return SBM_OK;
        found += sbm_has_prefix(name.text, name.length, SBM_LEFT_PREFIX);
    }
    *left = found < nodes ? found : 0;
    return SBM_OK;
}

/* A sorted list lies on one side if its two ends do. */
static bool crosses(const sbm_shape *shape, uint32_t left, const sbm_record *record)
{
    if (record->count == 0)
        return true;
    const uint32_t first = sbm_unpack_one(record->packed, shape->width, 0, shape->nodes - 1);
    const uint32_t last =
        sbm_unpack_one(record->packed, shape->width, record->count - 1, shape->nodes - 1);
    return sbm_may_link(left, record->node, first) && sbm_may_link(left, record->node, last) &&
           !(shape->directed && record->degree[record->node < left]);
}

static sbm_status check_edges(sbm_store *store, sbm_cursor *cursor, uint32_t *left)
{
    for (uint32_t node = 0; *left && node < store->shape.nodes;) {
        sbm_record record;
        SBM_TRY(sbm_cursor_next(cursor, &record));
        *left = crosses(&store->shape, *left, &record) ? *left : 0;
        node += record.first + record.count == record.degree[0] + record.degree[1];
        if (node % SBM_RECORD_ENTRIES == 0)
            SBM_TRY(sbm_job_poll(store->job));
    }
    return SBM_OK;
}

void sbm_store_set_sides(sbm_store *store, uint32_t left_nodes)
{
    store->shape.left_nodes = left_nodes;
}

sbm_status sbm_store_find_sides(sbm_store *store, uint32_t *left_nodes)
{
    bool prefixed = false;
    *left_nodes = 0;
    SBM_TRY(sbm_names_start_with(store, SBM_LEFT_PREFIX, &prefixed));
    sbm_names *names = NULL;
    if (prefixed && sbm_names_open(store, &names) == SBM_OK)
        (void)count_left_ids(names, store->shape.nodes, left_nodes);
    sbm_names_close(names);
    sbm_cursor *cursor = NULL;
    if (*left_nodes && sbm_cursor_open(store, &cursor) == SBM_OK)
        (void)check_edges(store, cursor, left_nodes);
    sbm_cursor_close(cursor);
    return sbm_job_status(store->job);
}
