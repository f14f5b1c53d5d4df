#include "search/groups.h"

#include <string.h>

static const char what[] = "the groups of nodes";

enum { LABELS, GROUPS };
enum { MOST_ENTRIES = 1 << 26, RUNS = 32, RUN_GROUPS = 2048, RUN_BITES = 16 };

static sbm_status sweep(sbm_groups *groups, sbm_kernel *visit, unsigned written)
{
    sbm_pass pass = {
        .visit = visit,
        .context = groups,
        .columns = {{&groups->labelling->labels, SBM_READ}, {&groups->of_node, SBM_READ}},
        .in_order = true};
    pass.columns[written].use = SBM_WRITE;
    return sbm_sweep_run(groups->labelling->graph, &pass);
}

static void start_groups(void *context, const sbm_chunk *chunk)
{
    sbm_groups *groups = context;
    const unsigned sides = groups->labelling->totals.sides;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const sbm_label label = ((const sbm_label *)chunk->own[LABELS])[i];
        const uint32_t volume = sides + chunk->lengths[i][0] + chunk->lengths[i][1];
        uint32_t group = label;
        if (label % groups->parts == groups->part && volume <= SBM_MOST_VOLUME &&
            groups->count - groups->fixed < SBM_MOST_GROUPS &&
            groups->start[groups->count] < MOST_ENTRIES) {
            group = groups->count++;
            groups->block[group] = label;
            groups->start[group + 1] = groups->start[group] + volume;
        }
        ((uint32_t *)chunk->own[GROUPS])[i] = group;
    }
}

sbm_status sbm_groups_open(sbm_labelling *labelling, uint32_t turn, sbm_groups *groups)
{
    sbm_graph *graph = labelling->graph;
    const uint32_t blocks = labelling->blocks;
    const size_t room = SBM_MIN(graph->shape.nodes, SBM_MOST_GROUPS) + blocks + 1;
    *groups = (sbm_groups){.labelling = labelling, .fixed = blocks, .count = blocks};
    groups->start = sbm_alloc(graph->job, room, 2 * sizeof(uint32_t) + sizeof(sbm_label), what);
    if (!groups->start)
        return SBM_ERROR_MEMORY;
    groups->end = groups->start + room;
    groups->block = (sbm_label *)(groups->end + room);
    groups->parts = SBM_MIN(sbm_group_parts(graph->shape.nodes), blocks);
    groups->part = turn % groups->parts;
    for (uint32_t r = 0; r < blocks; r++)
        groups->block[r] = (sbm_label)r;
    SBM_TRY(sbm_column_open(graph, sizeof(uint32_t), &groups->of_node));
    return sweep(groups, start_groups, GROUPS);
}

void sbm_groups_close(sbm_groups *groups)
{
    sbm_column_close(&groups->of_node);
    sbm_free(groups->labelling->graph->job, groups->buffer);
    sbm_free(groups->labelling->graph->job, groups->start);
}

typedef struct collector {
    const sbm_groups *groups;
    uint32_t first, count; /* the groups that the buffer is for */
    uint32_t *buffer;
} collector;

static void collect(void *context, const sbm_chunk *chunk)
{
    const collector *self = context;
    const sbm_groups *groups = self->groups;
    const sbm_partition *totals = &groups->labelling->totals;
    const uint32_t *group_of = chunk->near[0];
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const uint32_t group = ((const uint32_t *)chunk->own[0])[row->node - chunk->first];
        if (group - self->first >= self->count) {
            index += row->length[0] + row->length[1];
            continue;
        }
        uint32_t end = groups->end[group];
        for (unsigned side = 0; side < totals->sides; side++) {
            for (const uint32_t *last = index + row->length[side]; index < last; index++) {
                const uint32_t other = group_of[*index];
                self->buffer[end] = other * SBM_ENTRY_KINDS + side;
                end += other != group;
            }
            const uint32_t degree = chunk->degrees[row->node - chunk->first][side];
            if (!(row->flags & SBM_ROW_CONTINUES))
                self->buffer[end++] =
                    sbm_class_of(totals->classes, side, degree) * SBM_ENTRY_KINDS + SBM_ENTRY_CLASS;
        }
        groups->end[group] = end;
    }
}

/* The end of the run of groups that are screened together. It must not depend on the buffer, so
 * every buffer can hold it. */
static uint32_t run_end(const sbm_groups *groups, uint32_t first)
{
    const uint32_t share = groups->labelling->graph->screened ? groups->count / RUNS : 0;
    const uint32_t most = SBM_MIN(first + SBM_MIN(share, RUN_GROUPS), groups->count);
    uint32_t end = first + 1;
    while (end < most && groups->start[end + 1] - groups->start[first] <= SBM_MOST_VOLUME)
        end++;
    return end;
}

static sbm_group_list list_of(const collector *self, uint32_t group)
{
    const sbm_groups *groups = self->groups;
    return (sbm_group_list){group,
                            self->buffer + (groups->start[group] - groups->start[self->first]),
                            self->buffer + groups->end[group]};
}

typedef struct run {
    const collector *lists;
    const sbm_group_visitor *visitor;
    uint32_t first, count;
    atomic_uint taken;
    uint32_t verdicts[RUN_GROUPS];
} run;

static void screen_run(void *context, unsigned worker)
{
    run *self = context;
    const sbm_group_visitor *visitor = self->visitor;
    const uint32_t bite = self->count / RUN_BITES + 1;
    for (uint32_t i;
         worker < visitor->workers && (i = atomic_fetch_add(&self->taken, bite)) < self->count;)
        for (const uint32_t end = SBM_MIN(i + bite, self->count); i < end; i++)
            self->verdicts[i] =
                visitor->screen(visitor->context, worker, list_of(self->lists, self->first + i));
}

static void visit_lists(const collector *lists, const sbm_group_visitor *visitor)
{
    run self = {.lists = lists, .visitor = visitor, .first = lists->first};
    for (; self.first < lists->first + lists->count; self.first += self.count) {
        self.count = run_end(lists->groups, self.first) - self.first;
        atomic_store_explicit(&self.taken, 0, memory_order_relaxed);
        if (self.count > 1 && visitor->workers > 1)
            (void)sbm_pool_run_unpolled(lists->groups->labelling->graph->pool, screen_run, &self);
        else
            screen_run(&self, 0);
        for (uint32_t i = 0; i < self.count; i++)
            visitor->visit(visitor->context, list_of(lists, self.first + i), self.verdicts[i]);
    }
}

static sbm_status visit_some(collector *self, const sbm_group_visitor *visitor)
{
    sbm_groups *groups = (sbm_groups *)self->groups;
    const uint32_t *start = groups->start;
    uint32_t group = self->first;
    while (group < groups->count) {
        const uint32_t end = run_end(groups, group);
        if (start[end] - start[self->first] > groups->room)
            break;
        for (; group < end; group++)
            groups->end[group] = start[group] - start[self->first];
    }
    self->count = group - self->first;
    sbm_pass pass = {.visit = collect,
                     .context = self,
                     .columns = {{&groups->of_node, SBM_NEAR}},
                     .in_order = true};
    SBM_TRY(sbm_pass_run(groups->labelling->graph, &pass));
    visit_lists(self, visitor);
    self->first += self->count;
    return SBM_OK;
}

sbm_status sbm_groups_visit(sbm_groups *groups, const sbm_group_visitor *visitor)
{
    sbm_graph *graph = groups->labelling->graph;
    const size_t left = sbm_budget_left(graph->job) / sizeof(uint32_t);
    const size_t room =
        SBM_MIN(SBM_MAX(left / 2, 2 * SBM_MOST_VOLUME), groups->start[groups->count]);
    if (room > groups->room) {
        sbm_free(graph->job, groups->buffer);
        groups->buffer = sbm_alloc(graph->job, room, sizeof(uint32_t), what);
        groups->room = room;
    }
    collector self = {.groups = groups, .first = groups->fixed, .buffer = groups->buffer};
    const uint32_t passes = graph->passes;
    while (self.buffer && self.first < groups->count)
        SBM_TRY(visit_some(&self, visitor));
    graph->passes = passes + 1; /* how many it took depends on the cap, and no result may */
    return sbm_job_status(graph->job);
}

static void renumber(void *context, const sbm_chunk *chunk)
{
    const sbm_groups *groups = context;
    uint32_t *group_of = chunk->own[GROUPS];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        group_of[i] = groups->end[group_of[i]];
}

sbm_status sbm_groups_join(sbm_groups *groups, uint32_t *leader)
{
    uint32_t *number = groups->end;
    uint32_t count = 0;
    for (uint32_t group = 0; group < groups->count; group++) {
        if (leader[group] == group) {
            groups->block[count] = groups->block[group];
            number[group] = count++;
        }
    }
    for (uint32_t group = 0; group < groups->count; group++)
        number[group] = number[leader[group]];
    uint32_t *volume = memset(leader, 0, count * sizeof *leader);
    for (uint32_t group = 0; group < groups->count; group++)
        volume[number[group]] += sbm_group_volume(groups, group);
    for (uint32_t group = 0; group < count; group++)
        groups->start[group + 1] = groups->start[group] + volume[group];
    groups->count = count;
    return sweep(groups, renumber, GROUPS);
}

static void label(void *context, const sbm_chunk *chunk)
{
    const sbm_groups *groups = context;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        ((sbm_label *)chunk->own[LABELS])[i] = groups->block[((uint32_t *)chunk->own[GROUPS])[i]];
}

sbm_status sbm_groups_label(sbm_groups *groups)
{
    return sweep(groups, label, LABELS);
}
