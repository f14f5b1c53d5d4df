/* A block's marks in words: "year 2008, 94%; dorm 169, 61%; mean age 20.4". */
#include <math.h>

#include "analysis/describe/descriptions.h"
#include "base/budget.h"
#include "base/decimal.h"
#include "base/phrase.h"
#include "sbm/text.h"

/* Reading a value takes several system calls, and a few values mark most blocks. */
enum { CACHED_TEXTS = 4096 };

struct sbm_text_cache {
    uint64_t key; /* the column plus 1, and the code */
    sbm_shown shown;
};

static sbm_shown show(const char *text)
{
    sbm_shown shown;
    sbm_printable(shown.text, sizeof shown.text, text, strlen(text));
    return shown;
}

sbm_shown sbm_show_column(const sbm_descriptions *descriptions, uint32_t column)
{
    return show(descriptions->table->columns[column].name);
}

sbm_shown sbm_show_value(sbm_descriptions *descriptions, const sbm_mark *mark)
{
    const sbm_attributes *table = descriptions->table;
    if (!descriptions->texts)
        descriptions->texts =
            sbm_alloc(table->job, CACHED_TEXTS, sizeof *descriptions->texts, "the values' texts");
    if (!descriptions->texts)
        return show("");
    const uint64_t key = (uint64_t)(mark->column + 1) << 32 | mark->item;
    struct sbm_text_cache *entry =
        &descriptions->texts[(mark->item + 1021 * mark->column) % CACHED_TEXTS];
    if (entry->key != key) {
        sbm_cell_text cell = {""};
        (void)sbm_attributes_code_text(table, mark->column, mark->item, &cell);
        *entry = (struct sbm_text_cache){key, show(cell.text)};
    }
    return entry->shown;
}

sbm_shown sbm_show_name(const sbm_descriptions *descriptions, uint32_t node)
{
    sbm_cell_text cell = {""};
    (void)sbm_attributes_text(descriptions->table, descriptions->name_column, node, &cell);
    return show(cell.text);
}

int sbm_mean_digits(const sbm_descriptions *descriptions, const sbm_mark *mark)
{
    const sbm_attribute *column = &descriptions->table->columns[mark->column];
    const double size = fabs(mark->mean), range = column->most - column->least;
    const double telling = range > 0 ? 3 + fmax(ceil(log10(size / range)), 0) : 6;
    const double whole = size < 1e15 ? floor(log10(size)) + 1 : 0;
    return (int)fmin(fmax(telling, whole), SBM_MAX_DIGITS);
}

/* 100% only for all. */
static unsigned percent(uint32_t part, uint32_t all)
{
    return (unsigned)SBM_MIN((200 * (uint64_t)part + all) / (2 * (uint64_t)all),
                             99U + (part == all));
}

#define APPEND(array, separator, format, ...)                                                      \
    sbm_append(array, sizeof(array), "%s" format, *(array) ? (separator) : "", __VA_ARGS__)

void sbm_word_block(sbm_descriptions *descriptions, unsigned level, uint32_t number,
                    sbm_block_description *words)
{
    const sbm_block_id group = sbm_group_numbered(descriptions->hierarchy, level + 1, number);
    const uint32_t members = sbm_totals_of(descriptions->hierarchy, level + 1, group).members;
    const sbm_block_marks marks = sbm_marks_of(descriptions, level + 1, group);
    *words->text = *words->members = '\0';
    for (unsigned i = 0; i < marks.count[SBM_MARK_VALUE]; i++) {
        const sbm_mark *mark = &marks.of[SBM_MARK_VALUE][i];
        APPEND(words->text, "; ", "%s %s, %u%%", sbm_show_column(descriptions, mark->column).text,
               sbm_show_value(descriptions, mark).text, percent(mark->nodes, members));
    }
    for (unsigned i = 0; i < marks.count[SBM_MARK_MEAN]; i++) {
        const sbm_mark *mark = &marks.of[SBM_MARK_MEAN][i];
        char mean[SBM_DECIMAL_BYTES + 1] = "beyond range";
        if (isfinite(mark->mean))
            *sbm_decimal(mean, mark->mean, sbm_mean_digits(descriptions, mark)) = '\0';
        APPEND(words->text, "; ", "mean %s %s", sbm_show_column(descriptions, mark->column).text,
               mean);
    }
    for (unsigned i = 0; i < marks.count[SBM_MARK_MEMBER]; i++)
        APPEND(words->members, "; ", "%s",
               sbm_show_name(descriptions, marks.of[SBM_MARK_MEMBER][i].item).text);
}
