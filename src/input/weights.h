/* What --weights asks for, and from a field to the weight that it spells. */
#ifndef SBM_INPUT_WEIGHTS_H
#define SBM_INPUT_WEIGHTS_H

#include "input/fields.h"
#include "input/input.h"

static inline bool sbm_counts_rows(const sbm_input_options *options)
{
    return options->weights && strcmp(options->weights, "count") == 0;
}

/* Whether each edge must come with a weight. */
static inline bool sbm_reads_weights(const sbm_input_options *options)
{
    return options->weights && !sbm_counts_rows(options);
}

static inline sbm_field sbm_weights_name(const sbm_input_options *options)
{
    return (sbm_field){.text = options->weights, .length = (uint32_t)strlen(options->weights)};
}

/* `weight` stands for whatever a format keeps its weights in. */
static inline bool sbm_wants_usual_weights(const sbm_input_options *options)
{
    const sbm_field name = sbm_weights_name(options);
    return sbm_field_is(&name, "weight");
}

/* 1,234 may have a decimal comma or a thousands separator, and only other weights can tell. */
typedef struct sbm_comma_watch {
    bool decimal;    /* a comma was one for certain */
    bool without;    /* a weight had none */
    char doubt[512]; /* the first that could be either, after its place */
} sbm_comma_watch;

/* Likewise 1.234, whose point is taken for a decimal one unless other weights speak against that.
 */
typedef struct sbm_point_watch {
    uint32_t grouped; /* weights whose point could part the thousands */
    bool decimal;     /* another shows that points do not */
    bool padded;      /* one of those ends in 0 */
    bool bare, comma; /* a weight is whole, or has a comma */
} sbm_point_watch;

void sbm_watch_points(const sbm_field *field, sbm_point_watch *points);

/* What writes decimals as 2.400 would write 3 as 3.000. */
static inline bool sbm_points_are_doubtful(const sbm_point_watch *points)
{
    return points->grouped && !points->decimal &&
           (points->comma || (points->padded && points->bare));
}

/* Leaves `*weight` NaN if it is missing and `skip_missing` allows that. Failures are at `line`. */
sbm_status sbm_read_weight(sbm_text *text, uint64_t line, const sbm_input_options *options,
                           const sbm_field *field, sbm_comma_watch *commas, double *weight);

/* Whether the field is a number that says more than that there is an edge. */
bool sbm_is_weight_beyond_one(const sbm_field *field);

/* For the end of all inputs. */
sbm_status sbm_conclude_commas(const sbm_comma_watch *commas, sbm_job *job);

#endif
