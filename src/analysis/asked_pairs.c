#include "analysis/asked_pairs.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/ids.h"
#include "base/budget.h"

/* Larger batches would only delay the first answer. */
enum { MOST_PAIRS = 1 << 21, UNKNOWN_NAMED = 5, POLL_EVERY = 1 << 16 };

#define ROW_TEXT_BYTES (2 * (SBM_MAX_ID_BYTES + sizeof SBM_RIGHT_PREFIX))
#define AHEAD_TEXT_BYTES (ROW_TEXT_BYTES + 8 * SBM_KIB)

static const char *const prefixes[2] = {SBM_LEFT_PREFIX, SBM_RIGHT_PREFIX};

static size_t value_bytes(const sbm_asked_pairs *asked)
{
    return asked->saved->covariates.terms.values * sizeof(sbm_term_value);
}

/* An eighth of the memory goes to the pairs, a quarter to the ids' text, and half to the nodes. */
static sbm_status make_room(sbm_asked_pairs *asked)
{
    sbm_job *job = asked->job;
    sbm_asked_nodes *nodes = &asked->nodes;
    const size_t memory = SBM_MIN(SBM_MAX(sbm_budget_left(job), 2 * SBM_MIB), 4096 * SBM_MIB);
    nodes->slots = asked->saved->header.slots;
    nodes->width =
        sbm_round_up(sizeof(sbm_asked_node) + nodes->slots * sizeof(sbm_share) + value_bytes(asked),
                     sizeof(uint64_t));
    const size_t ids = SBM_MIN(memory / 2 / (SBM_ENTRY_BYTES + nodes->width),
                               2 * (size_t)asked->saved->header.nodes + 4096);
    SBM_TRY(sbm_dictionary_create(job, ids, memory / 4, "a batch of pairs", &nodes->ids));
    nodes->records = sbm_alloc(job, ids, nodes->width, "a batch of pairs");
    asked->batch_room = SBM_MIN(memory / 16 / sizeof *asked->batches->pairs, MOST_PAIRS);
    for (sbm_pair_batch *batch = asked->batches; batch < asked->batches + 2; batch++)
        batch->pairs = sbm_alloc(job, asked->batch_room, sizeof *batch->pairs, "a batch of pairs");
    return sbm_job_status(job);
}

static sbm_status next_row(sbm_asked_pairs *asked, sbm_row *row)
{
    if (!asked->arrays)
        return sbm_rows_next(asked->rows, row);
    const uint64_t index = asked->taken;
    row->line = index < asked->arrays->count ? ++asked->taken : 0;
    for (int end = 0; row->line && end < 2; end++)
        SBM_TRY(sbm_next_id(asked->job, &asked->ends[end], "pair", index, &row->ids[end]));
    return index % POLL_EVERY ? SBM_OK : sbm_job_poll(asked->job);
}

/* In a two-mode fit, a bare id is on the side of its column, and gets that prefix. */
static sbm_status read_ahead(sbm_asked_pairs *asked)
{
    const bool two_mode = asked->saved->sides.left_nodes;
    char *text = asked->text;
    asked->next = asked->held = 0;
    while (!asked->ended && asked->held < SBM_ROWS_AHEAD &&
           text + ROW_TEXT_BYTES <= asked->text + AHEAD_TEXT_BYTES) {
        sbm_row row;
        SBM_TRY(next_row(asked, &row));
        asked->ended = !row.line;
        if (asked->ended)
            break;
        for (unsigned end = 0; end < 2; end++) {
            sbm_id id = row.ids[end];
            const bool bare = two_mode && !sbm_has_side_prefix(id.text, id.value);
            if (bare || id.text) {
                id = sbm_prefixed_id(bare ? prefixes[end] : "", id, text);
                text += id.value;
            }
            asked->ahead[2 * asked->held + end] = id;
            asked->bare[2 * asked->held + end] = bare ? SBM_BARE_ID : 0;
        }
        asked->lines[asked->held++] = row.line;
    }
    sbm_dictionary_prefetch(&asked->nodes.ids, asked->ahead, 2 * asked->held);
    return SBM_OK;
}

sbm_status sbm_asked_pairs_open(sbm_asked_pairs *asked, const char *path,
                                const sbm_input_options *options)
{
    sbm_job *job = asked->job;
    const sbm_pair_arrays *arrays = asked->arrays;
    if (arrays) {
        SBM_TRY(sbm_value_reader_start(job, arrays->sources, arrays->count, "the sources",
                                       &asked->ends[0]));
        SBM_TRY(sbm_value_reader_start(job, arrays->targets, arrays->count, "the targets",
                                       &asked->ends[1]));
    } else {
        SBM_TRY(sbm_rows_open(job, path, SBM_TABLE_PAIRS, options, &asked->rows));
    }
    asked->text = sbm_alloc(job, 1, AHEAD_TEXT_BYTES, "a batch of pairs");
    SBM_TRY(make_room(asked));
    return read_ahead(asked);
}

void sbm_asked_pairs_close(sbm_asked_pairs *asked)
{
    sbm_rows_close(asked->rows);
    sbm_free(asked->job, asked->text);
    sbm_free(asked->job, asked->nodes.ids.entries);
    sbm_free(asked->job, asked->nodes.records);
    sbm_free(asked->job, asked->batches[0].pairs);
    sbm_free(asked->job, asked->batches[1].pairs);
}

/* False if there is no room for one of the next row's ids. */
static bool number_pair(sbm_asked_pairs *asked, uint32_t pair[2])
{
    for (unsigned end = 0; end < 2; end++) {
        const uint32_t known = asked->nodes.ids.count, at = 2 * asked->next + end;
        const uint32_t index = sbm_dictionary_add(&asked->nodes.ids, asked->ahead[at]);
        if (index == SBM_NO_ENTRY)
            return false;
        if (index == known) {
            sbm_asked_node *node = sbm_asked_node_at(&asked->nodes, index);
            node->line = asked->lines[asked->next];
            node->shares[0].weight = 0;
        }
        pair[end] = index | asked->bare[at];
    }
    return true;
}

sbm_status sbm_gather_pairs(sbm_asked_pairs *asked, sbm_pair_batch *batch)
{
    for (batch->count = 0; asked->held && batch->count < asked->batch_room; batch->count++) {
        asked->full = !number_pair(asked, batch->pairs[batch->count]);
        if (asked->full)
            break;
        if (++asked->next == asked->held)
            SBM_TRY(read_ahead(asked));
    }
    return SBM_OK;
}

void sbm_forget_asked_nodes(sbm_asked_pairs *asked)
{
    sbm_dictionary_clear(&asked->nodes.ids);
    asked->sought = 0;
    asked->full = false;
}

sbm_id sbm_id_as_given(const sbm_asked_nodes *nodes, const uint32_t pair[2], int end)
{
    const sbm_id id = sbm_dictionary_id(&nodes->ids, pair[end] & ~SBM_BARE_ID);
    if (!(pair[end] & SBM_BARE_ID))
        return id;
    const uint32_t prefix = (uint32_t)strlen(prefixes[end]);
    return (sbm_id){id.text + prefix, id.value - prefix};
}

static sbm_status refuse_unknown(const sbm_asked_pairs *asked, uint32_t unknown)
{
    char list[UNKNOWN_NAMED * (sizeof(sbm_shown_id) + 40)] = "";
    uint64_t first_line = 0;
    for (uint32_t index = 0, named = 0; named < SBM_MIN(unknown, UNKNOWN_NAMED); index++) {
        const sbm_asked_node *node = sbm_asked_node_at(&asked->nodes, index);
        if (node->shares[0].weight)
            continue;
        const sbm_shown_id id =
            sbm_show_id(sbm_id_record(sbm_dictionary_id(&asked->nodes.ids, index)));
        const size_t used = strlen(list);
        if (named++ == 0) {
            first_line = node->line;
            (void)snprintf(list, sizeof list, "%s", id.text);
        } else if (asked->arrays) {
            (void)snprintf(list + used, sizeof list - used, ", nor %s", id.text);
        } else {
            (void)snprintf(list + used, sizeof list - used, ", nor %s (line %" PRIu64 ")", id.text,
                           node->line);
        }
    }
    if (asked->arrays)
        return sbm_fail(asked->job, SBM_ERROR_INPUT,
                        "unknown id: the fit has no node %s%s; use --allow-unknown to get %s for "
                        "such pairs",
                        list, unknown > UNKNOWN_NAMED ? ", nor others" : "",
                        asked->job->runtime.wording == SBM_WORDING_R ? "NA" : "NaN");
    return sbm_fail(asked->job, SBM_ERROR_INPUT,
                    "%s:%" PRIu64 ": unknown id: the fit has no node %s%s; use the ids of its "
                    "memberships.tsv, or --allow-unknown to get NA for such pairs",
                    sbm_rows_name(asked->rows), first_line, list,
                    unknown > UNKNOWN_NAMED ? ", nor others" : "");
}

sbm_status sbm_find_asked_nodes(sbm_asked_pairs *asked, bool allow_unknown)
{
    const sbm_asked_nodes *nodes = &asked->nodes;
    uint32_t unknown = nodes->ids.count - asked->sought;
    sbm_saved_rewind(asked->saved);
    for (uint32_t left = asked->saved->header.nodes; left > 0 && unknown > 0; left--) {
        sbm_saved_node saved;
        SBM_TRY(sbm_saved_read_node(asked->saved, &saved));
        const uint32_t index = sbm_dictionary_find(&nodes->ids, saved.id);
        if (index == SBM_NO_ENTRY || index < asked->sought)
            continue;
        sbm_asked_node *node = sbm_asked_node_at(nodes, index);
        unknown -= node->shares[0].weight == 0;
        memcpy(node->degrees, saved.degrees, sizeof node->degrees);
        memcpy(node->pulls, saved.pulls, sizeof node->pulls);
        memcpy(node->shares, saved.shares, saved.share_count * sizeof *saved.shares);
        memcpy(node->shares + nodes->slots, saved.values, value_bytes(asked));
    }
    asked->sought = nodes->ids.count;
    return unknown && !allow_unknown ? refuse_unknown(asked, unknown) : SBM_OK;
}
