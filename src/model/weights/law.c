#include "model/weights/law.h"

#include <math.h>

#include "store/weight_codec.h"

/* The marks of all the edges, from both ends, must add up within a word. */
#define MOST_TOTAL 0x1p61

const sbm_weight_law *sbm_weight_law_of(sbm_weight_law_kind kind)
{
    static const sbm_weight_law *const laws[] = {&sbm_geometric_law, &sbm_log_normal_law,
                                                 &sbm_normal_law};
    for (size_t i = 0; i < SBM_COUNT(laws); i++)
        if (laws[i]->kind == kind)
            return laws[i];
    return NULL;
}

const char *const *sbm_weight_law_names(void)
{
    static const char *const names[] = {"auto", "geometric", "log-normal", "normal", "none", NULL};
    return names;
}

bool sbm_weight_law_takes(const sbm_weight_law *law, const sbm_weight_survey *survey)
{
    return survey->kind <= law->widest && (law->widest != SBM_WEIGHTS_COUNTS ||
                                           survey->plain.mean * (double)survey->edges < MOST_TOTAL);
}

sbm_status sbm_weighting_open(sbm_job *job, sbm_store *store, sbm_weighting *weighting)
{
    weighting->job = job;
    SBM_TRY(sbm_survey_store(job, store, &weighting->survey));
    const double total = (1 + fabs(weighting->survey.plain.mean)) * (double)weighting->survey.edges;
    return sbm_counting_open(job, (uint64_t)fmin(total, UINT32_MAX), &weighting->counting);
}

void sbm_weighting_close(sbm_weighting *weighting)
{
    if (weighting->counting.job)
        sbm_counting_close(&weighting->counting);
}

void sbm_weighting_use(sbm_weighting *weighting, const sbm_weight_law *law)
{
    double counts[SBM_TABLED_MARKS];
    for (uint32_t i = 0; i < SBM_TABLED_MARKS; i++)
        counts[i] = i + 1;
    weighting->law = law;
    law->prepare(weighting);
    law->mark(weighting, counts, SBM_TABLED_MARKS, weighting->small_marks);
}

static void mark_counts(const sbm_weighting *weighting, const uint8_t *packed, unsigned width,
                        uint32_t count, sbm_edge_mark *marks)
{
    SBM_PICK(weighting->job, sbm_unpack)
    (packed, width, count, SBM_MAX_COUNT - 1, (uint32_t *)marks);
    for (uint32_t i = 0; weighting->law != &sbm_geometric_law && i < count; i++) {
        if (marks[i] < SBM_TABLED_MARKS)
            marks[i] = weighting->small_marks[marks[i]];
        else
            weighting->law->mark(weighting, &(double){marks[i] + 1}, 1, marks + i);
    }
}

static void mark_record(const void *context, const sbm_shape *shape, const sbm_record *record,
                        sbm_edge_mark *marks)
{
    enum { STEP = 256 };
    const sbm_weighting *weighting = context;
    const uint8_t *packed = sbm_packed_weights(shape, record);
    const unsigned width = record->count ? *packed++ : SBM_REAL_WIDTH;
    if (width != SBM_REAL_WIDTH) {
        mark_counts(weighting, packed, width, record->count, marks);
        return;
    }
    for (uint32_t done = 0; done < record->count; done += STEP) {
        double weights[STEP];
        const uint32_t part = SBM_MIN(STEP, record->count - done);
        memcpy(weights, packed + done * sizeof *weights, part * sizeof *weights);
        weighting->law->mark(weighting, weights, part, marks + done);
    }
}

sbm_marker sbm_weighting_marker(const sbm_weighting *weighting)
{
    return (sbm_marker){mark_record, weighting};
}

double sbm_one_cell_cost(const sbm_weighting *weighting)
{
    const double edges = (double)weighting->survey.edges;
    const sbm_mark_sums usual = weighting->usual;
    return sbm_cell_weights_cost(
        weighting, (sbm_mark_sums){edges, round(usual.first * edges), usual.second * edges});
}
