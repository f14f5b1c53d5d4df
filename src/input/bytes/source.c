#include "input/bytes/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/file.h"
#include "input/bytes/decoder.h"

enum {
    MAX_LAYERS = 4,
    QUEUE_BYTES = 192 * 1024,
    /* A member's header is passed whole, which ISA-L needs. gzip's extra field may take 64K. */
    HEADER_BYTES = 72 * 1024,
    CHARACTER_BYTES = 8, /* a decoder can always move with this much input and room */
    PIPE_BYTES = 1024 * 1024,
    WAIT_MILLISECONDS = 100,
};

/* The part of the cap that a window must leave to everything else. */
#define BESIDE_WINDOW (22 * SBM_MIB)

/* Layer 0 is the file. Each further layer decodes the one below it. */
typedef struct layer {
    const sbm_decoder *decoder;
    void *state;
    size_t granted;
    bool in_member, ended;
    bool continued; /* another member must follow the last one */
    uint8_t *queue; /* bytes of this layer that were made and not yet used */
    size_t first, last;
} layer;

struct sbm_source {
    sbm_job *job;
    sbm_file file;
    sbm_source_facts facts;
    bool regular, late;
    layer layers[MAX_LAYERS];
    layer *top;
};

static sbm_status produce(sbm_source *source, layer *self, char *out, size_t room, size_t *made);

/* A signal may go to any thread, so a wait for a silent pipe must look up now and then. */
static sbm_status await_bytes(sbm_source *source)
{
    struct pollfd waiting = {.fd = source->file.descriptor, .events = POLLIN};
    do
        SBM_TRY(sbm_job_poll(source->job));
    while (!source->regular && poll(&waiting, 1, WAIT_MILLISECONDS) <= 0);
    return SBM_OK;
}

static sbm_status read_file(sbm_source *source, char *out, size_t room, size_t *made)
{
    layer *file = source->layers;
    while (*made < room && !file->ended) {
        SBM_TRY(await_bytes(source));
        const ssize_t got = read(source->file.descriptor, out + *made, room - *made);
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (got < 0)
            return sbm_fail_errno(source->job, "cannot read %s", source->facts.name);
        *made += (size_t)got;
        source->facts.position += (size_t)got;
        file->ended = got == 0;
    }
    return SBM_OK;
}

/* Queues at least `bytes`, unless the layer ends. */
static sbm_status require(sbm_source *source, layer *self, size_t bytes)
{
    if (self->last - self->first >= bytes || self->ended)
        return SBM_OK;
    self->last -= self->first;
    memmove(self->queue, self->queue + self->first, self->last);
    self->first = 0;
    return produce(source, self, (char *)self->queue, QUEUE_BYTES, &self->last);
}

static sbm_status grant(sbm_source *source, layer *self, size_t wanted)
{
    sbm_job *job = source->job;
    const size_t more = wanted - self->granted;
    const size_t total = source->facts.charged + more;
    if (total + BESIDE_WINDOW > job->runtime.memory || more > sbm_budget_left(job)) {
        const size_t mebibytes = sbm_divide_up(total, SBM_MIB);
        const size_t enough = SBM_MAX(mebibytes + SBM_MIN_MEMORY / SBM_MIB,
                                      source->late ? mebibytes * SBM_WINDOW_SHARE : 0);
        return sbm_fail(job, SBM_ERROR_MEMORY,
                        "%s: its %s window needs %zuM, which the memory cap cannot spare; use "
                        "--memory %zuM or more, or decompress it into a pipe",
                        source->facts.name, self->decoder->name, mebibytes, enough);
    }
    SBM_TRY(sbm_charge(job, more, "a decompressor's window"));
    self->granted = wanted;
    source->facts.charged = total;
    return SBM_OK;
}

static sbm_status fail_damaged(const sbm_source *source, const layer *self, const char *damage)
{
    return sbm_fail(source->job, SBM_ERROR_INPUT, "%s: the %s data is %s; get a fresh copy",
                    source->facts.name, self->decoder->name, damage);
}

/* Bytes after a member must be another member, of any compression, or zeros that pad the end.
 * Zeros between members are a member that was lost, unless the format allows them. */
static sbm_status find_member(sbm_source *source, layer *self)
{
    layer *below = self - 1;
    bool zeros = false;
    do {
        for (; below->first < below->last && below->queue[below->first] == 0; below->first++)
            zeros = true;
        SBM_TRY(require(source, below, HEADER_BYTES));
        self->ended = below->first == below->last;
    } while (!self->ended && below->queue[below->first] == 0);
    source->facts.padded |= zeros;
    if (self->ended)
        return self->continued ? fail_damaged(source, self, "truncated: bgzip's end is missing")
                               : SBM_OK;
    if (zeros && !self->decoder->padded)
        return fail_damaged(source, self, "corrupt: zeros stand between its members");
    const sbm_decoder *next =
        sbm_decoder_for(below->queue + below->first, below->last - below->first);
    if (!next || next->encoding != self->decoder->encoding)
        return fail_damaged(source, self, "corrupt or truncated: stray bytes follow it");
    if (next != self->decoder)
        self->decoder->release(self->state);
    self->decoder = next;
    return SBM_OK;
}

/* Begins a member, or decodes some of it. */
static sbm_status take_step(sbm_source *source, layer *self, char *out, size_t room, size_t *made)
{
    layer *below = self - 1;
    SBM_TRY(require(source, below, CHARACTER_BYTES));
    const size_t queued = below->last - below->first;
    sbm_flow flow = {below->queue + below->first, queued, out + *made, room - *made,
                     .granted = self->granted};
    const sbm_decoder *decoder = self->decoder;
    const sbm_step step = (self->in_member ? decoder->step : decoder->begin)(self->state, &flow);
    const bool moved = !self->in_member || flow.in_left < queued || flow.out > out + *made;
    below->first = below->last - flow.in_left;
    *made = room - flow.out_left;
    source->facts.unchecked |= flow.unchecked;
    if (!self->in_member)
        self->continued = flow.continued;
    switch (step) {
    case SBM_STEP_GOING:
        self->in_member = true;
        self->ended = !moved && decoder->encoding && queued == 0;
        return moved || self->ended ? SBM_OK : fail_damaged(source, self, "truncated");
    case SBM_STEP_ENDED:
        self->in_member = false;
        return find_member(source, self);
    case SBM_STEP_WANTS_MEMORY:
        return grant(source, self, flow.wanted);
    case SBM_STEP_CORRUPT:
        return fail_damaged(source, self, "corrupt");
    default:
        return sbm_fail(source->job, SBM_ERROR_MEMORY, "%s: the system has no memory to decode %s",
                        source->facts.name, decoder->name);
    }
}

/* Adds to the `*made` bytes that are in `out`. */
static sbm_status produce(sbm_source *source, layer *self, char *out, size_t room, size_t *made)
{
    if (!self->decoder)
        return read_file(source, out, room, made);
    SBM_TRY(sbm_job_poll(source->job));
    while (room - *made >= CHARACTER_BYTES && !self->ended)
        SBM_TRY(take_step(source, self, out, room, made));
    return SBM_OK;
}

static sbm_status open_file(sbm_source *source, const char *path)
{
    sbm_job *job = source->job;
    if (strcmp(path, "-") == 0)
        SBM_TRY(sbm_file_duplicate(job, STDIN_FILENO, "standard input", &source->file));
    else /* the wait for a pipe's writer is then that of await_bytes, which can be interrupted */
        SBM_TRY(sbm_file_open(job, path, O_RDONLY | O_NONBLOCK, &source->file));
    source->facts.name = source->file.name;
    struct stat about;
    if (fstat(source->file.descriptor, &about) != 0)
        return sbm_fail_errno(job, "cannot read %s", source->facts.name);
    if (S_ISDIR(about.st_mode))
        return sbm_fail(job, SBM_ERROR_INPUT, "%s is a directory; name the files in it", path);
    source->regular = S_ISREG(about.st_mode);
    if (source->regular) {
        source->facts.size = (uint64_t)about.st_size;
        (void)posix_fadvise(source->file.descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
    } else {
        (void)fcntl(source->file.descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    }
    return SBM_OK;
}

static sbm_status add_layers(sbm_source *source)
{
    sbm_source_facts *facts = &source->facts;
    for (layer *self = source->layers;; self++) {
        self->queue = sbm_alloc(source->job, 1, QUEUE_BYTES, "the input buffers");
        SBM_TRY(sbm_job_status(source->job));
        source->top = self;
        SBM_TRY(require(source, self, HEADER_BYTES));
        const sbm_decoder *decoder = sbm_decoder_for(self->queue, self->last);
        if (!decoder)
            return SBM_OK;
        if (self + 1 == source->layers + MAX_LAYERS)
            return sbm_fail(source->job, SBM_ERROR_INPUT,
                            "%s is compressed more than %d times over; decompress it first",
                            facts->name, MAX_LAYERS - 1);
        self[1].state = sbm_alloc(source->job, 1, sbm_decoder_state_bytes(), "a decompressor");
        SBM_TRY(sbm_job_status(source->job));
        self[1].decoder = decoder;
        facts->compressed |= !decoder->encoding;
        facts->transcoded |= decoder->encoding;
        const size_t used = strlen(facts->wrappers);
        (void)snprintf(facts->wrappers + used, sizeof facts->wrappers - used, ", %s",
                       decoder->name);
    }
}

sbm_status sbm_source_open(sbm_job *job, const char *path, bool late, sbm_source **source)
{
    sbm_source *opened = sbm_alloc(job, 1, sizeof *opened, "an input");
    *source = NULL;
    if (!opened)
        return SBM_ERROR_MEMORY;
    opened->job = job;
    opened->late = late;
    sbm_status status = open_file(opened, path);
    if (status == SBM_OK)
        status = add_layers(opened);
    opened->late = true;
    if (status == SBM_OK)
        *source = opened;
    else
        sbm_source_close(opened);
    return status;
}

void sbm_source_close(sbm_source *source)
{
    if (!source)
        return;
    for (layer *each = source->layers; each < source->layers + MAX_LAYERS; each++) {
        if (each->decoder)
            each->decoder->release(each->state);
        sbm_free(source->job, each->state);
        sbm_free(source->job, each->queue);
    }
    sbm_refund(source->job, source->facts.charged);
    (void)sbm_file_close(&source->file);
    sbm_free(source->job, source);
}

sbm_status sbm_source_read(sbm_source *source, char *buffer, size_t capacity, size_t *length,
                           bool *ended)
{
    layer *top = source->top;
    *length = SBM_MIN(capacity, top->last - top->first);
    memcpy(buffer, top->queue + top->first, *length);
    top->first += *length;
    SBM_TRY(produce(source, top, buffer, capacity, length));
    *ended = top->ended && top->first == top->last;
    return SBM_OK;
}

const sbm_source_facts *sbm_source_about(const sbm_source *source)
{
    return &source->facts;
}
