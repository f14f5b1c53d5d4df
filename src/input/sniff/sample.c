#include "input/sniff/sample.h"

#include "base/random.h"
#include "input/sniff/comments.h"

void sbm_sample_take(sbm_sample *sample, char separator)
{
    const sbm_text *text = sample->text;
    sbm_split *split = &sample->split;
    sample->separator = separator;
    sample->count = 0;
    uint64_t line = text->line;
    for (const char *at = text->at; at < text->end && sample->count < SBM_SAMPLE_ROWS;) {
        at = sbm_skip_order_mark(at);
        if (sbm_may_be_comment(at, sample->options)) {
            at = sbm_after_line(sbm_find_line_end(at), text->end);
            line++;
            continue;
        }
        if (!sbm_split_row(at, text->end, separator, split))
            break;
        if (split->width)
            sample->rows[sample->count++] = (sbm_sampled_row){at, split->stop, line, false};
        else if (sample->count)
            sample->rows[sample->count - 1].before_gap = true;
        at = sbm_after_line(split->stop, text->end);
        line += split->lines;
    }
}

const sbm_split *sbm_sample_row(sbm_sample *sample, uint32_t row)
{
    (void)sbm_split_row(sample->rows[row].start, sample->text->end, sample->separator,
                        &sample->split);
    return &sample->split;
}

bool sbm_same_text(const sbm_sampled_row *one, const sbm_sampled_row *other)
{
    const size_t length = (size_t)(one->stop - one->start);
    return length == (size_t)(other->stop - other->start) &&
           memcmp(one->start, other->start, length) == 0;
}

static bool starts_part(sbm_sample *sample, uint32_t row, uint32_t first)
{
    for (uint32_t above = 0; above < first; above++)
        if (sbm_same_text(&sample->rows[row], &sample->rows[above]))
            return true;
    const sbm_split *split = sbm_sample_row(sample, row);
    return (sbm_is_usual_name(sbm_field_at(split, 0)) ||
            sbm_is_usual_name(sbm_field_at(split, 1))) &&
           sbm_read_names(split, sample->kind).evidence == SBM_EVIDENCE_SURE;
}

uint32_t sbm_sample_part_end(sbm_sample *sample, uint32_t first)
{
    /* The first row counts in any case, unless it is the header again, from an empty part. */
    uint32_t row = first;
    while (row < sample->count && starts_part(sample, row, first))
        row++;
    while (row < sample->count && !starts_part(sample, row, first))
        row++;
    return row;
}

sbm_census sbm_sample_census(sbm_sample *sample, uint32_t first, uint32_t end, uint32_t column)
{
    sbm_census census = {0};
    while (first < end && starts_part(sample, first, first))
        first++;
    for (uint32_t row = first; row < end; row++)
        sbm_census_add(&census, sbm_field_at(sbm_sample_row(sample, row), column));
    return census;
}

uint32_t sbm_sample_distinct(sbm_sample *sample, uint32_t first, uint32_t end, uint32_t column)
{
    uint64_t hashes[SBM_SAMPLE_ROWS + 1];
    uint32_t count = 0;
    for (uint32_t row = first; row < end; row++) {
        const sbm_field *field = sbm_field_at(sbm_sample_row(sample, row), column);
        hashes[count] = XXH3_64bits(field->text, field->length);
        uint32_t earlier = 0;
        while (hashes[earlier] != hashes[count])
            earlier++;
        count += earlier == count;
    }
    return count;
}
