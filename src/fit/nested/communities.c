#include "fit/nested/communities.h"

#include <math.h>

#include "base/budget.h"

/* Fewer communities have no more pairs than volumes, so any edges between them would fit. */
enum { FEWEST = 4, SCALING_PASSES = 16 };

/* The groups of one tier, numbered in the top's order. */
typedef struct joiner {
    size_t count;
    double *links;  /* between communities, in both directions together */
    double *volume; /* 0 once joined to another */
    double *scale;
    uint32_t *community, *favourite;
    double total;
} joiner;

#define UNKNOWN UINT32_MAX

/* A union is never closer than the closer of its parts, so the other favourites stand. */
static void find_favourites(joiner *self)
{
    for (size_t r = 0; r < self->count; r++) {
        if (self->favourite[r] != UNKNOWN)
            continue;
        double best = self->volume[r] / self->total;
        self->favourite[r] = (uint32_t)r;
        for (size_t s = 0; self->volume[r] > 0 && s < self->count; s++) {
            if (s != r && self->links[r * self->count + s] > best * self->volume[s]) {
                best = self->links[r * self->count + s] / self->volume[s];
                self->favourite[r] = (uint32_t)s;
            }
        }
    }
}

static void join(joiner *self, size_t to, size_t from)
{
    const size_t count = self->count;
    for (size_t t = 0; t < count; t++) {
        const double links = t == to ? 0 : self->links[from * count + t];
        self->links[t * count + to] = self->links[to * count + t] += links;
        self->links[t * count + from] = self->links[from * count + t] = 0;
        if (self->favourite[t] == from || self->favourite[t] == to)
            self->favourite[t] = UNKNOWN;
        if (self->community[t] == from)
            self->community[t] = (uint32_t)to;
    }
    self->volume[to] += self->volume[from];
    self->volume[from] = 0;
}

/* Average linkage, by joining the pairs that favour each other. Returns the communities. */
static size_t join_all(joiner *self)
{
    size_t left = self->count;
    for (size_t r = 0; r < self->count; r++)
        self->favourite[r] = UNKNOWN;
    for (size_t before = left + 1; left < before;) {
        before = left;
        find_favourites(self);
        for (size_t r = 0; r < self->count; r++) {
            const size_t s = self->favourite[r];
            if (s > r && s != UNKNOWN && self->favourite[s] == r) {
                join(self, r, s);
                left--;
            }
        }
    }
    return left;
}

/* Fits a mean of x_r x_s to the edges between different communities, by scaling. */
static void fit_scales(joiner *self)
{
    double sum = 0;
    for (size_t r = 0; r < self->count; r++) {
        self->volume[r] = 0;
        for (size_t s = 0; s < self->count; s++)
            self->volume[r] += self->links[r * self->count + s];
        sum += self->scale[r] = sqrt(self->volume[r]);
    }
    for (size_t turn = 0; turn < SCALING_PASSES * self->count; turn++) {
        double *scale = &self->scale[turn % self->count];
        sum -= *scale;
        sum += *scale = *scale > 0 ? self->volume[turn % self->count] / sum : 0;
    }
}

/* What a rate for each pair would gain over that, less half the logarithm of its mean for each. */
static double relatedness(const joiner *self)
{
    double gain = 0;
    for (size_t r = 0; r < self->count; r++) {
        for (size_t s = 0; s < r; s++) {
            const double links = self->links[r * self->count + s];
            const double mean = self->scale[r] * self->scale[s];
            gain += (links > 0 ? links * log(links / mean) : 0) - links + mean - log1p(mean) / 2;
        }
    }
    return gain;
}

/* The top's own groups are finer, so their links are summed. */
static void sum_links(joiner *self, const sbm_top *top, const uint32_t *group_of)
{
    const size_t count = self->count;
    for (size_t from = 0; from < top->groups; from++) {
        const size_t r = group_of[from];
        for (size_t to = 0; to < top->groups; to++) {
            const double links = (double)top->links[from * top->groups + to];
            self->links[r * count + group_of[to]] += links;
            if (top->directed)
                self->links[group_of[to] * count + r] += links;
        }
    }
    for (size_t r = 0; r < count; r++) {
        self->community[r] = (uint32_t)r;
        for (size_t s = 0; s < count; s++)
            self->volume[r] += self->links[r * count + s];
        self->links[r * count + r] = 0;
        self->total += self->volume[r];
    }
}

sbm_status sbm_find_unrelated_communities(sbm_job *job, const sbm_top *top, unsigned tier,
                                          sbm_block_id *order, uint8_t *depths, bool *found)
{
    size_t count = 1;
    for (size_t r = 1; r < top->groups; r++)
        count += top->depths[r] >= tier;
    joiner self = {.count = count};
    self.links = sbm_alloc(job, (count + 3) * count + top->groups, sizeof(double),
                           "the top of the hierarchy");
    if (!self.links)
        return SBM_ERROR_MEMORY;
    self.volume = self.links + count * count;
    self.scale = self.volume + count;
    self.community = (uint32_t *)(self.scale + count);
    self.favourite = self.community + count;
    uint32_t *group_of = self.favourite + count;
    for (uint32_t r = 0, group = 0; r < top->groups; r++)
        group_of[top->order[r]] = group += r > 0 && top->depths[r] >= tier;
    sum_links(&self, top, group_of);
    const size_t communities = join_all(&self);
    fit_scales(&self);
    *found = communities >= FEWEST && communities < count && relatedness(&self) <= 0;
    for (size_t r = 0, place = 0; *found && r < count; r++) {
        const size_t first = place;
        for (size_t s = 0; self.community[r] == r && s < top->groups; s++) {
            if (self.community[group_of[top->order[s]]] != r)
                continue;
            order[place] = top->order[s];
            depths[place] = (uint8_t)(place == first ? tier + 1 : SBM_MIN(top->depths[s], tier));
            place++;
        }
    }
    sbm_free(job, self.links);
    return SBM_OK;
}
