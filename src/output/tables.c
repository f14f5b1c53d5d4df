/* memberships.tsv, posterior.tsv and hierarchy.tsv. */
#include "base/budget.h"
#include "base/table.h"
#include "output/writers.h"

/* What follows an id in its row. An id longer than SHORT_ID may not fit in the writer's buffer. */
enum {
    STABILITY_DIGITS = 4,
    TAIL_BYTES = 32 + 2 * SBM_DECIMAL_BYTES,
    SHORT_ID = SBM_WRITER_BYTES / 4
};

typedef struct table {
    sbm_writer *writer;
    char *long_field;
    bool stability;
} table;

static char *start_row(const table *t, sbm_name name)
{
    if (name.length <= SHORT_ID)
        return sbm_table_field(
            sbm_writer_reserve(t->writer, SBM_FIELD_BYTES(name.length) + TAIL_BYTES), name.text,
            name.length);
    const char *end = sbm_table_field(t->long_field, name.text, name.length);
    sbm_write(t->writer, t->long_field, (size_t)(end - t->long_field));
    return sbm_writer_reserve(t->writer, TAIL_BYTES);
}

static bool write_rows(void *user, sbm_name name, const sbm_share *shares, unsigned count,
                       double stability)
{
    const table *t = user;
    for (const sbm_share *share = shares; share < shares + count; share++) {
        char *at = start_row(t, name);
        *at++ = '\t';
        at = sbm_table_number(at, share->block);
        *at++ = '\t';
        if (share->weight == SBM_ONE)
            *at++ = '1';
        else /* exact, since 1 / SBM_ONE has 14 decimal places */
            at = sbm_decimal(at, (double)share->weight / SBM_ONE, SBM_MAX_DIGITS);
        if (t->stability)
            at = sbm_decimal(stpcpy(at, "\t"), stability, STABILITY_DIGITS);
        *at++ = '\n';
        sbm_writer_advance(t->writer, at);
    }
    return true;
}

static void write_table(sbm_writer *writer, const sbm_finished_fit *fit, unsigned slots,
                        bool stability)
{
    table t = {writer, sbm_alloc(fit->job, SBM_FIELD_BYTES(SBM_NAME_BYTES), 1, "the longest id"),
               stability};
    sbm_write_format(writer, "node\tblock\tprobability%s\n", stability ? "\tstability" : "");
    if (t.long_field)
        (void)sbm_walk_nodes(fit, slots, write_rows, &t);
    sbm_free(fit->job, t.long_field);
}

void sbm_write_memberships(sbm_writer *writer, sbm_finished_fit *fit)
{
    write_table(writer, fit, 1, fit->stability != NULL);
}

void sbm_write_posterior(sbm_writer *writer, sbm_finished_fit *fit)
{
    write_table(writer, fit, fit->result->slots, false);
}

void sbm_write_hierarchy(sbm_writer *writer, sbm_finished_fit *fit)
{
    enum { FIELD_BYTES = 11, ROW_BYTES = FIELD_BYTES * SBM_MAX_HEIGHT };
    sbm_hierarchy *hierarchy = fit->result->hierarchy;
    const unsigned levels = sbm_tree_levels(&hierarchy->tree);
    sbm_write_text(writer, "block");
    for (unsigned level = 1; level < levels; level++)
        sbm_write_format(writer, "\tlevel%u", level);
    sbm_write_text(writer, "\n");
    for (uint32_t number = 0; number < fit->result->blocks; number++) {
        char *at = sbm_table_number(sbm_writer_reserve(writer, ROW_BYTES), number);
        sbm_block_id group = sbm_group_numbered(hierarchy, 1, number);
        for (unsigned tier = 1; tier < levels; tier++) {
            group = sbm_tree_parent(&hierarchy->tree, tier, group);
            *at++ = '\t';
            at = sbm_table_number(at, sbm_number_of(hierarchy, tier + 1, group));
        }
        *at++ = '\n';
        sbm_writer_advance(writer, at);
    }
}
