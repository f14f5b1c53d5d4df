/* The first sort brings together all that is said of one subject, which is an id or a label. Its
 * records are SPACE SUBJECT NUL ROLE [LABEL], so a node comes just before the ends that name it.
 * The second sort puts those ends back in order. */
#include "input/formats/labels.h"

#include "base/budget.h"
#include "base/random.h"

enum { OF_IDS = 'i', OF_LABELS = 'l' };
enum { DECLARED = 1, USED };

/* Beyond this, more memory makes a sort no faster. */
#define MOST_SORT_BYTES (256 * SBM_MIB)

typedef struct join {
    sbm_job *job;
    sbm_sorter *by_subject, *by_place;
    char bytes[2 * SBM_MAX_ID_BYTES + 3];
} join;

/* `label` is NULL for a use, which is at `place` among the ends. */
static sbm_status mention(join *self, char space, const sbm_field *subject, const sbm_field *label,
                          uint64_t place)
{
    self->bytes[0] = space;
    char *end = mempcpy(self->bytes + 1, subject->text, subject->length);
    const uint64_t key = XXH3_64bits(self->bytes, (size_t)(end - self->bytes));
    *end++ = '\0';
    *end++ = label ? DECLARED : USED;
    if (label)
        end = mempcpy(end, label->text, label->length);
    return sbm_sorter_add(self->by_subject, &(sbm_sort_record){key, place, self->bytes,
                                                               (uint32_t)(end - self->bytes)});
}

static sbm_status gather(join *self, sbm_records *nodes, sbm_records *edges)
{
    sbm_text_record record;
    SBM_TRY(sbm_records_rewind(nodes));
    for (uint64_t node = 0; node < nodes->count; node++) {
        SBM_TRY(sbm_records_next(nodes, &record));
        SBM_TRY(mention(self, OF_IDS, &record.parts[0], &record.parts[1], 0));
        SBM_TRY(mention(self, OF_LABELS, &record.parts[1], &(sbm_field){.text = ""}, 0));
    }
    SBM_TRY(sbm_records_rewind(edges));
    for (uint64_t edge = 0; edge < edges->count; edge++) {
        SBM_TRY(sbm_records_next(edges, &record));
        SBM_TRY(mention(self, OF_IDS, &record.parts[0], NULL, 2 * edge));
        SBM_TRY(mention(self, OF_IDS, &record.parts[1], NULL, 2 * edge + 1));
    }
    return SBM_OK;
}

/* self->bytes holds the last declaration. */
static sbm_status match(join *self, const char **obstacle)
{
    uint32_t length = 0;
    self->bytes[0] = '\0';
    for (sbm_sort_record next; sbm_sorter_next(self->by_subject, &next);) {
        const uint32_t role_at = (uint32_t)strlen(next.bytes) + 1;
        const bool known = strcmp(next.bytes, self->bytes) == 0;
        const bool used = next.bytes[role_at] == USED;
        if (known != used) {
            *obstacle = used                         ? "an edge has a node that is not declared"
                        : next.bytes[0] == OF_LABELS ? "a label is repeated"
                                                     : "a node is declared twice";
            return SBM_OK;
        }
        if (used) {
            const sbm_sort_record end = {next.value, 0, self->bytes + role_at + 1,
                                         length - role_at - 1};
            SBM_TRY(sbm_sorter_add(self->by_place, &end));
        } else {
            memcpy(self->bytes, next.bytes, next.length);
            length = next.length;
            SBM_TRY(sbm_job_poll(self->job));
        }
    }
    return sbm_job_status(self->job);
}

sbm_status sbm_label_ends(sbm_job *job, sbm_records *nodes, sbm_records *edges, sbm_sorter **labels,
                          const char **obstacle)
{
    join *self = sbm_alloc(job, 1, sizeof *self, "the nodes' labels");
    if (!self)
        return SBM_ERROR_MEMORY;
    /* The second sort is still held while the sink works, so it must leave that room. */
    const size_t memory =
        SBM_MIN(SBM_MAX(sbm_budget_left(job) / 4, SBM_SORT_MIN_MEMORY), MOST_SORT_BYTES);
    self->job = job;
    self->by_subject = sbm_sorter_create(job, memory);
    self->by_place = *labels = sbm_sorter_create(job, memory);
    if (sbm_job_status(job) == SBM_OK && gather(self, nodes, edges) == SBM_OK)
        (void)match(self, obstacle);
    sbm_sorter_destroy(self->by_subject);
    sbm_free(job, self);
    return sbm_job_status(job);
}
