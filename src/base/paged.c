#include "base/paged.h"

#include <string.h>
#include <unistd.h>

#include "base/budget.h"

/* Copying a page of this size costs less than the system call that does it. */
enum { PAGE_BYTES = 1024, FEWEST_PAGES = 16 };

/* With so many pages, a record from outside a stripe seldom evicts one that is wanted next. */
enum { STRIPE_PAGES = 4096, MOST_PAGE_BYTES = 32768 };

static size_t page_bytes(const sbm_paged *array)
{
    return array->width << array->page_bits;
}

static sbm_status open_pages(sbm_job *job, uint64_t count, size_t width, size_t memory, size_t page,
                             const char *what, sbm_paged *array)
{
    *array = (sbm_paged){.job = job,
                         .width = width,
                         .stripe = count,
                         .direct = count,
                         .page_bits = sbm_bit_length(page / width / 2)};
    const uint64_t pages = sbm_divide_up(count, UINT64_C(1) << array->page_bits);
    const uint64_t cached = SBM_MAX(memory / page_bytes(array), FEWEST_PAGES);
    if (pages <= cached) {
        array->data = sbm_alloc(job, count, width, what);
        return sbm_job_status(job);
    }
    array->cached = (uint32_t)cached;
    array->stripe = (cached - 1) << array->page_bits; /* it may start within a page */
    array->data = sbm_alloc(job, cached, page_bytes(array), what);
    array->tags = sbm_alloc(job, cached, sizeof *array->tags, what);
    SBM_TRY(sbm_job_status(job));
    sbm_paged_forget(array);
    SBM_TRY(sbm_file_open_spill(job, &array->file));
    if (ftruncate(array->file.descriptor, (off_t)(pages * page_bytes(array))) != 0)
        return sbm_fail_errno(job, "cannot extend %s", array->file.name);
    return SBM_OK;
}

sbm_status sbm_paged_open(sbm_job *job, uint64_t count, size_t width, size_t memory,
                          const char *what, sbm_paged *array)
{
    return open_pages(job, count, width, memory, PAGE_BYTES, what, array);
}

sbm_status sbm_paged_open_striped(sbm_job *job, uint64_t count, size_t width, size_t memory,
                                  const char *what, sbm_paged *array)
{
    const size_t page = SBM_MAX(SBM_MIN(memory / STRIPE_PAGES, MOST_PAGE_BYTES), PAGE_BYTES);
    return open_pages(job, count, width, memory, page, what, array);
}

void sbm_paged_close(sbm_paged *array)
{
    if (!array->job)
        return;
    sbm_free(array->job, array->data);
    sbm_free(array->job, array->tags);
    (void)sbm_file_close(&array->file);
    *array = (sbm_paged){0};
}

void sbm_paged_forget(sbm_paged *array)
{
    const uint64_t resident = (uint64_t)array->cached << array->page_bits;
    if (!array->tags || array->direct == resident)
        return;
    /* Direct edits leave no mark, so these pages count as dirty. */
    for (uint32_t place = 0; place < array->cached; place++)
        array->tags[place] = (struct sbm_page_tag){place, true};
    array->direct = resident;
}

void *sbm_paged_fetch(sbm_paged *array, uint64_t index, bool to_edit)
{
    const uint32_t page = (uint32_t)(index >> array->page_bits), place = page % array->cached;
    const size_t bytes = page_bytes(array);
    struct sbm_page_tag *tag = &array->tags[place];
    char *data = array->data + place * bytes;
    if (tag->page != page) {
        array->direct = 0;
        if ((tag->dirty &&
             sbm_file_write(&array->file, tag->page * bytes, data, bytes) != SBM_OK) ||
            sbm_file_read(&array->file, page * bytes, data, bytes) != SBM_OK)
            memset(data, 0, bytes);
        *tag = (struct sbm_page_tag){page, false};
    }
    tag->dirty |= to_edit;
    return data + (index - ((uint64_t)page << array->page_bits)) * array->width;
}
