/* The first rows of a table, from which its dialect is found. */
#ifndef SBM_INPUT_SNIFF_SAMPLE_H
#define SBM_INPUT_SNIFF_SAMPLE_H

#include "input/ids.h"
#include "input/sniff/names.h"

enum { SBM_SAMPLE_ROWS = 256, SBM_MAX_TITLES = 32 };

typedef struct sbm_sampled_row {
    const char *start, *stop;
    uint64_t line;
    bool before_gap; /* an empty row follows it */
} sbm_sampled_row;

/* Empty rows and whatever may be a comment are left out. It lasts until the text reads on. */
typedef struct sbm_sample {
    const sbm_text *text;
    const sbm_input_options *options;
    sbm_table_kind kind;
    char separator;
    uint32_t count;
    sbm_sampled_row rows[SBM_SAMPLE_ROWS];
    sbm_split split;
} sbm_sample;

/* Takes the rows from text->at on, as this separator cuts them. */
void sbm_sample_take(sbm_sample *sample, char separator);

/* Valid until the next call. */
const sbm_split *sbm_sample_row(sbm_sample *sample, uint32_t row);

bool sbm_same_text(const sbm_sampled_row *one, const sbm_sampled_row *other);

/* Where the rows from `first` on end: at the header of another part, or with the sample. */
uint32_t sbm_sample_part_end(sbm_sample *sample, uint32_t first);

sbm_census sbm_sample_census(sbm_sample *sample, uint32_t first, uint32_t end, uint32_t column);

uint32_t sbm_sample_distinct(sbm_sample *sample, uint32_t first, uint32_t end, uint32_t column);

/* Leaves the sample taken with the separator that it shows. If two fit equally well, `*rival` is
 * the other, and otherwise 0. `fallback` serves a table of one column. */
void sbm_choose_separator(sbm_sample *sample, char fallback, char *rival);

#endif
