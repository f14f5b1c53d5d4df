#include "analysis/export/parameters.h"

#include "analysis/ids.h"
#include "base/budget.h"
#include "base/decimal.h"
#include "fit/law/pair_law.h"

/* Enough to give a float back exactly. */
enum { DIGITS = 9, ROW_BYTES = 64 + 2 * SBM_DECIMAL_BYTES };

typedef struct exporter {
    sbm_saved_reader saved;
    sbm_writer writer;
    sbm_pair_law law;
    sbm_rated_rows rated;
    sbm_group_table numbers;
} exporter;

static sbm_status write_thetas(exporter *out)
{
    const sbm_saved_header *header = &out->saved.header;
    sbm_write_text(&out->writer,
                   header->directed ? "node\ttheta_out\ttheta_in\n" : "node\ttheta\n");
    sbm_saved_rewind(&out->saved);
    for (uint32_t left = header->nodes; left > 0; left--) {
        sbm_saved_node node;
        SBM_TRY(sbm_saved_read_node(&out->saved, &node));
        const size_t id_bytes = node.id.text ? SBM_FIELD_BYTES(node.id.value) : 0;
        char *at = sbm_put_id(sbm_writer_reserve(&out->writer, id_bytes + ROW_BYTES), node.id);
        for (unsigned side = 0; side <= header->directed; side++)
            at = sbm_decimal(stpcpy(at, "\t"), node.pulls[side], DIGITS);
        sbm_writer_advance(&out->writer, stpcpy(at, "\n"));
    }
    return SBM_OK;
}

static void write_omega(exporter *out, unsigned level, uint32_t from, uint32_t to, double omega)
{
    const bool turned = !out->law.directed && from > to;
    char *at = sbm_table_number(sbm_writer_reserve(&out->writer, ROW_BYTES), level);
    at = sbm_table_number(stpcpy(at, "\t"), turned ? to : from);
    at = sbm_table_number(stpcpy(at, "\t"), turned ? from : to);
    at = sbm_decimal(stpcpy(at, "\t"), omega, DIGITS);
    sbm_writer_advance(&out->writer, stpcpy(at, "\n"));
}

static sbm_status write_matrix(exporter *out)
{
    const uint32_t blocks = out->saved.header.blocks;
    double row[SBM_MAX_BLOCKS];
    sbm_saved_rewind_rates(&out->saved);
    for (uint32_t from = 0; from < blocks; from++) {
        SBM_TRY(sbm_saved_read_row(&out->saved, row));
        for (uint32_t to = out->law.directed ? 0 : from; to < blocks; to++)
            write_omega(out, 0, from, to, row[to]);
    }
    return SBM_OK;
}

static sbm_status read_numbers(exporter *out, size_t memory)
{
    const sbm_tree *tree = &out->saved.tree;
    SBM_TRY(sbm_group_table_open(tree, sizeof(uint32_t), memory, &out->numbers));
    sbm_saved_rewind_groups(&out->saved);
    for (unsigned tier = 1; tier <= tree->height; tier++)
        for (sbm_block_id group = 0; group < tree->count[tier]; group++)
            SBM_TRY(sbm_saved_read_group(&out->saved, sbm_group_edit(&out->numbers, tier, group),
                                         &(sbm_group_totals){0}));
    return SBM_OK;
}

static uint32_t number_of(exporter *out, unsigned tier, sbm_block_id group)
{
    return *(const uint32_t *)sbm_group_get(&out->numbers, tier, group);
}

static sbm_status write_hierarchy(exporter *out)
{
    const size_t room = sbm_budget_left(out->saved.file.job);
    SBM_TRY(read_numbers(out, room / 8));
    SBM_TRY(sbm_pair_law_load(&out->law, room / 2));
    out->rated.rates = &out->law.hierarchy;
    SBM_TRY(sbm_rated_rows_open(&out->rated, room / 8));
    for (sbm_block_id block = 0; block < out->saved.header.blocks; block++) {
        unsigned tier = 0;
        SBM_TRY(sbm_rated_rows_seek(&out->rated, block, &tier));
        for (; tier > 0; tier--) {
            struct sbm_rated_row *row = &out->rated.rows[tier];
            const uint32_t from = number_of(out, tier, row->from);
            for (uint32_t index = 0; index < row->count; index++) {
                const sbm_rated_cell cell = sbm_rated_cell_at(row, index);
                write_omega(out, tier - 1, from, number_of(out, tier, cell.to), cell.rest);
            }
        }
    }
    return SBM_OK;
}

static sbm_status write_table(exporter *out, const char *directory, sbm_export_format format)
{
    out->law = sbm_pair_law_of(&out->saved);
    if (out->law.form != SBM_LAW_ODDS)
        return sbm_fail(out->saved.file.job, SBM_ERROR_INPUT,
                        "%s has no theta or omega, since %s; its probabilities follow from "
                        "`connectivity` in its fit.json",
                        directory,
                        out->law.form == SBM_LAW_POISSON ? "release 0.1 wrote it"
                                                         : "it is a Bernoulli fit with a matrix");
    if (format == SBM_EXPORT_THETAS)
        return write_thetas(out);
    sbm_write_text(&out->writer, "level\tfrom\tto\tomega\n");
    return out->law.nested ? write_hierarchy(out) : write_matrix(out);
}

sbm_status sbm_export_parameters(sbm_job *job, const char *directory, int descriptor,
                                 sbm_export_format format)
{
    exporter out = {0};
    if (sbm_saved_open(job, directory, &out.saved) == SBM_OK &&
        sbm_writer_open_descriptor(job, descriptor, "standard output", &out.writer) == SBM_OK)
        (void)write_table(&out, directory, format);
    (void)sbm_writer_close(&out.writer);
    sbm_paged_close(&out.numbers.records);
    sbm_rated_rows_close(&out.rated);
    sbm_pair_law_close(&out.law);
    sbm_saved_close(&out.saved);
    return sbm_job_status(job);
}
