#include "analysis/simulate/kept_ids.h"

#include "base/budget.h"

enum { WORD = sizeof(uint32_t) };

sbm_status sbm_kept_ids_open(sbm_saved_reader *saved, size_t memory, sbm_kept_ids *ids)
{
    sbm_job *job = saved->file.job;
    const uint64_t nodes = saved->header.nodes;
    *ids = (sbm_kept_ids){0};
    uint64_t words = 1;
    sbm_saved_rewind(saved);
    for (uint64_t left = nodes; left > 0; left--) {
        sbm_saved_node node;
        SBM_TRY(sbm_saved_read_node(saved, &node));
        words += node.id.text ? 1 + sbm_divide_up(node.id.value, WORD) : 0;
    }
    const double held = (double)memory / (double)(nodes * sizeof(uint64_t) + words * WORD);
    SBM_TRY(sbm_paged_open(job, nodes, sizeof(uint64_t),
                           (size_t)(held * (double)(nodes * sizeof(uint64_t))), "the ids",
                           &ids->places));
    SBM_TRY(sbm_paged_open(job, words, WORD, (size_t)(held * (double)(words * WORD)), "the ids",
                           &ids->words));
    ids->text = sbm_alloc(job, 1, SBM_SAVED_FRAME_BYTES, "the ids");
    return sbm_job_status(job);
}

void sbm_kept_ids_close(sbm_kept_ids *ids)
{
    if (ids->text)
        sbm_free(ids->places.job, ids->text);
    sbm_paged_close(&ids->places);
    sbm_paged_close(&ids->words);
}

void sbm_kept_ids_set(sbm_kept_ids *ids, uint32_t position, sbm_id id)
{
    *(uint64_t *)sbm_paged_edit(&ids->places, position) =
        id.text ? SBM_ID_NUMBER_LIMIT + ids->used : id.value;
    if (!id.text)
        return;
    *(uint32_t *)sbm_paged_edit(&ids->words, ids->used++) = id.value;
    for (uint32_t done = 0; done < id.value; done += WORD)
        memcpy(sbm_paged_edit(&ids->words, ids->used++), id.text + done,
               SBM_MIN(id.value - done, WORD));
}

sbm_id sbm_kept_id(sbm_kept_ids *ids, uint32_t position)
{
    uint64_t at = *(const uint64_t *)sbm_paged_get(&ids->places, position);
    if (at < SBM_ID_NUMBER_LIMIT)
        return (sbm_id){NULL, (uint32_t)at};
    at -= SBM_ID_NUMBER_LIMIT;
    const uint32_t length = *(const uint32_t *)sbm_paged_get(&ids->words, at++);
    for (uint32_t done = 0; done < length; done += WORD)
        memcpy(ids->text + done, sbm_paged_get(&ids->words, at++), WORD);
    return (sbm_id){ids->text, length};
}
