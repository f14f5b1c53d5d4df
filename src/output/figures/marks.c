/* `marks`: what describes the listed blocks. report/attributes.js reads them.
 *
 * Each level has a packed list, with an entry for each block of at least `least` members: its count
 * of values, each an index in `values` and the members that have it; and then its count of means,
 * each a column and the mean. An index is plus 1, and 0 if the value found no room. */
#include "analysis/dictionary.h"
#include "base/budget.h"
#include "output/figures/figures.h"

/* About what a block takes, and each of its marks. */
enum { BLOCK_BYTES = 2, VALUE_BYTES = 4, MEAN_BYTES = 6 };

static bool next_listed(const sbm_listing *listing, unsigned tier, sbm_block_id *group)
{
    const uint32_t count = listing->hierarchy->tree.count[tier];
    while (*group < count && !sbm_is_listed(listing, tier, *group))
        ++*group;
    return *group < count;
}

static uint64_t least_described(const sbm_figures *figures)
{
    const sbm_listing *listing = &figures->listing;
    uint64_t bytes[SBM_GRADES] = {0}, room = SBM_REPORT_MARK_BYTES;
    for (unsigned tier = 1; tier <= figures->fit->profile.levels; tier++)
        for (sbm_block_id group = 0; next_listed(listing, tier, &group); group++) {
            const sbm_block_marks marks = sbm_marks_of(figures->fit->descriptions, tier, group);
            bytes[sbm_grade_of(sbm_totals_of(listing->hierarchy, tier, group).members)] +=
                BLOCK_BYTES + VALUE_BYTES * marks.count[SBM_MARK_VALUE] +
                MEAN_BYTES * marks.count[SBM_MARK_MEAN];
        }
    return sbm_least_of_grade(sbm_lowest_fitting_grade(bytes, &room));
}

static void put_marks(const sbm_figures *figures, const sbm_block_marks *marks,
                      sbm_dictionary *values)
{
    sbm_json *json = figures->json;
    sbm_pack_count(json, marks->count[SBM_MARK_VALUE]);
    for (unsigned i = 0; i < marks->count[SBM_MARK_VALUE]; i++) {
        const sbm_mark *mark = &marks->of[SBM_MARK_VALUE][i];
        const uint32_t index =
            sbm_dictionary_add_number(values, (uint64_t)mark->column << 32 | mark->item);
        sbm_pack_count(json, index == SBM_NO_ENTRY ? 0 : index + 1);
        sbm_pack_count(json, mark->nodes);
    }
    sbm_pack_count(json, marks->count[SBM_MARK_MEAN]);
    for (unsigned i = 0; i < marks->count[SBM_MARK_MEAN]; i++) {
        const sbm_mark *mark = &marks->of[SBM_MARK_MEAN][i];
        sbm_pack_count(json, mark->column);
        sbm_pack_real(json, mark->mean, sbm_mean_digits(figures->fit->descriptions, mark));
    }
}

/* The top level goes first, so that its values are sure of room. */
static void write_levels(const sbm_figures *figures, uint64_t least, sbm_dictionary *values)
{
    const sbm_listing *listing = &figures->listing;
    sbm_json_open(figures->json, "from_top", '[');
    for (unsigned tier = figures->fit->profile.levels; tier > 0; tier--) {
        sbm_pack_open(figures->json, NULL);
        for (sbm_block_id group = 0; next_listed(listing, tier, &group); group++) {
            if (sbm_totals_of(listing->hierarchy, tier, group).members < least)
                continue;
            const sbm_block_marks marks = sbm_marks_of(figures->fit->descriptions, tier, group);
            put_marks(figures, &marks, values);
        }
        sbm_pack_close(figures->json);
    }
    sbm_json_close(figures->json, ']');
}

/* Each is a column and a text. */
static void write_values(const sbm_figures *figures, const sbm_dictionary *values)
{
    sbm_json *json = figures->json;
    sbm_json_open_row(json, "values", '[');
    for (const sbm_entry *entry = values->entries; entry < values->entries + values->count;
         entry++) {
        const sbm_mark mark = {.column = (uint32_t)(entry->key >> 32),
                               .item = (uint32_t)entry->key};
        sbm_json_count(json, NULL, mark.column);
        sbm_json_text(json, NULL, sbm_show_value(figures->fit->descriptions, &mark).text);
    }
    sbm_json_close(json, ']');
}

void sbm_write_mark_figures(sbm_figures *figures)
{
    sbm_json *json = figures->json;
    const sbm_finished_fit *fit = figures->fit;
    sbm_dictionary values;
    if (sbm_dictionary_create(fit->job, SBM_REPORT_VALUES, 0, "the report's values", &values) !=
        SBM_OK)
        return;
    const uint64_t least = least_described(figures);
    sbm_json_open(json, "marks", '{');
    sbm_json_count(json, "least", least);
    sbm_json_open_row(json, "columns", '[');
    for (uint32_t column = 0; column < fit->attributes->count; column++)
        sbm_json_text(json, NULL, sbm_show_column(fit->descriptions, column).text);
    sbm_json_close(json, ']');
    write_levels(figures, least, &values);
    write_values(figures, &values);
    sbm_json_close(json, '}');
    sbm_free(fit->job, values.entries);
}
