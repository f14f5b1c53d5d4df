/* A result's per-node state, in whichever form the fit left it. */
#include "base/budget.h"
#include "fit/result.h"

enum { STEP = 512 };

static sbm_status read_slots(const sbm_fit_state *state, uint32_t first, uint32_t count,
                             sbm_share *shares)
{
    const unsigned width = state->result.slots;
    uint16_t labels[STEP];
    sbm_slot slots[STEP * SBM_MAX_SLOTS];
    SBM_TRY(sbm_column_read(&state->labels, first, count, labels));
    SBM_TRY(sbm_column_read(&state->slots, first, count, slots));
    for (size_t i = 0; i < count; i++) {
        sbm_slot *own = slots + i * width;
        const unsigned used = sbm_read_slots(&labels[i], own, width, 0, own);
        for (unsigned s = 0; s < width; s++)
            *shares++ = s < used ? (sbm_share){state->group[own[s].block], own[s].weight}
                                 : (sbm_share){0, 0};
    }
    return SBM_OK;
}

static sbm_status read_places(const sbm_nesting *nesting, uint32_t first, uint32_t count,
                              sbm_share *shares)
{
    uint32_t places[STEP];
    SBM_TRY(sbm_column_read(&nesting->places, first, count, places));
    for (uint32_t i = 0; i < count; i++)
        shares[i] = (sbm_share){sbm_tree_parent(&nesting->tree, 0, places[i]), SBM_ONE};
    return SBM_OK;
}

static sbm_status read_shares(const sbm_fit_state *state, uint32_t first, uint32_t count,
                              sbm_share *shares)
{
    if (state->nested.shares.graph)
        return sbm_column_read(&state->nested.shares, first, count, shares);
    for (size_t done = 0; done < count; done += STEP) {
        const uint32_t part = SBM_MIN(STEP, count - done);
        sbm_share *next = shares + done * state->result.slots;
        SBM_TRY(state->result.links ? read_places(&state->nested.nesting, first + done, part, next)
                                    : read_slots(state, first + done, part, next));
    }
    return SBM_OK;
}

sbm_status sbm_fit_read(const sbm_fit_result *result, sbm_numbering numbering, uint32_t first,
                        uint32_t count, sbm_share *shares, uint32_t (*degrees)[2])
{
    SBM_TRY(sbm_column_read(&result->state->graph.degrees, first, count, degrees));
    SBM_TRY(read_shares(result->state, first, count, shares));
    for (size_t i = 0; numbering == SBM_BY_SIZE && i < (size_t)count * result->slots; i++)
        if (shares[i].weight)
            shares[i].block = sbm_number_of(result->hierarchy, 1, shares[i].block);
    return sbm_job_status(result->job);
}

size_t sbm_fit_room(const sbm_fit_result *result)
{
    size_t room = sbm_budget_left(result->job);
    for (const sbm_column *column = result->state->graph.columns; column; column = column->next)
        room += column->data ? column->width * result->nodes : 0;
    return room;
}
