#include "input/bytes/decoder.h"

#include <bzlib.h>
#include <errno.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

typedef union decoder_state {
    struct inflate_state gzip;
    ZSTD_DCtx *zstd;
    lzma_stream xz;
    bz_stream bzip2;
    iconv_t converter;
} decoder_state;

size_t sbm_decoder_state_bytes(void)
{
    return sizeof(decoder_state);
}

static void advance(sbm_flow *flow, size_t in_left, size_t out_left)
{
    flow->in += flow->in_left - in_left;
    flow->in_left = in_left;
    flow->out += flow->out_left - out_left;
    flow->out_left = out_left;
}

static sbm_step want(sbm_flow *flow, size_t bytes)
{
    flow->wanted = bytes;
    return SBM_STEP_WANTS_MEMORY;
}

/* bgzip gives each member's size in an extra field, BC, and ends its file with an empty member of
 * 28 bytes (the SAM specification, 4.1). */
static bool is_bgzip_data(const uint8_t *member, size_t length)
{
    enum { HAS_EXTRA = 4, HEADER_BYTES = 18, MARKER_BYTES = 28 };
    return length >= HEADER_BYTES && (member[3] & HAS_EXTRA) &&
           memcmp(member + 12, "BC\2\0", 4) == 0 &&
           member[16] + 256 * member[17] + 1 != MARKER_BYTES;
}

static sbm_step gzip_begin(void *state, sbm_flow *flow)
{
    flow->continued = is_bgzip_data(flow->in, flow->in_left);
    struct inflate_state *gzip = state;
    isal_inflate_init(gzip);
    gzip->crc_flag = ISAL_GZIP;
    return SBM_STEP_GOING;
}

static sbm_step gzip_step(void *state, sbm_flow *flow)
{
    struct inflate_state *gzip = state;
    gzip->next_in = (uint8_t *)flow->in;
    gzip->avail_in = (uint32_t)flow->in_left;
    gzip->next_out = (uint8_t *)flow->out;
    gzip->avail_out = (uint32_t)flow->out_left;
    if (isal_inflate(gzip) != ISAL_DECOMP_OK)
        return SBM_STEP_CORRUPT;
    advance(flow, gzip->avail_in, gzip->avail_out);
    return gzip->block_state == ISAL_BLOCK_FINISH ? SBM_STEP_ENDED : SBM_STEP_GOING;
}

static void gzip_release(void *state)
{
    memset(state, 0, sizeof(struct inflate_state));
}

/* Other frames are skippable, and hold no data. */
static bool is_zstd_data(const uint8_t *frame, size_t length)
{
    return length >= 6 && frame[0] == (ZSTD_MAGICNUMBER & 0xFF);
}

/* From the frame header (RFC 8878, 3.1.1.1), since zstd's stable interface does not tell. */
static uint64_t zstd_window(const uint8_t *frame, size_t length)
{
    enum { SINGLE_SEGMENT = 0x20 };
    if (!is_zstd_data(frame, length))
        return 0;
    const uint64_t content = ZSTD_getFrameContentSize(frame, length);
    if (frame[4] & SINGLE_SEGMENT)
        return content == ZSTD_CONTENTSIZE_ERROR ? 0 : content;
    const uint64_t base = UINT64_C(1) << (10 + (frame[5] >> 3));
    return SBM_MIN(base + base / 8 * (frame[5] & 7), content);
}

static sbm_step zstd_begin(void *state, sbm_flow *flow)
{
    enum { MOST_WINDOW_LOG = 31, TABLES_AND_BLOCKS = 768 * 1024, HAS_CHECKSUM = 4 };
    flow->unchecked = is_zstd_data(flow->in, flow->in_left) && !(flow->in[4] & HAS_CHECKSUM);
    const uint64_t window = zstd_window(flow->in, flow->in_left);
    if (window > UINT64_C(1) << MOST_WINDOW_LOG)
        return SBM_STEP_CORRUPT;
    if (flow->granted < window + TABLES_AND_BLOCKS)
        return want(flow, window + TABLES_AND_BLOCKS);
    ZSTD_DCtx **context = state;
    if (!*context)
        *context = ZSTD_createDCtx();
    if (!*context)
        return SBM_STEP_NO_MEMORY;
    (void)ZSTD_DCtx_setParameter(*context, ZSTD_d_windowLogMax, MOST_WINDOW_LOG);
    return SBM_STEP_GOING;
}

static sbm_step zstd_step(void *state, sbm_flow *flow)
{
    ZSTD_inBuffer in = {flow->in, flow->in_left, 0};
    ZSTD_outBuffer out = {flow->out, flow->out_left, 0};
    const size_t result = ZSTD_decompressStream(*(ZSTD_DCtx **)state, &out, &in);
    if (ZSTD_isError(result))
        return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? SBM_STEP_NO_MEMORY
                                                                         : SBM_STEP_CORRUPT;
    advance(flow, in.size - in.pos, out.size - out.pos);
    return result == 0 ? SBM_STEP_ENDED : SBM_STEP_GOING;
}

static void zstd_release(void *state)
{
    ZSTD_DCtx **context = state;
    ZSTD_freeDCtx(*context);
    *context = NULL;
}

static sbm_step xz_begin(void *state, sbm_flow *flow)
{
    enum { CHECK_TYPE = 7 }; /* its place in the stream's header */
    flow->unchecked = flow->in_left > CHECK_TYPE && flow->in[CHECK_TYPE] == LZMA_CHECK_NONE;
    if (flow->granted < SBM_MIB)
        return want(flow, SBM_MIB);
    const lzma_ret result = lzma_stream_decoder(state, flow->granted, 0);
    return result == LZMA_OK ? SBM_STEP_GOING : SBM_STEP_NO_MEMORY;
}

static sbm_step xz_step(void *state, sbm_flow *flow)
{
    lzma_stream *xz = state;
    xz->next_in = flow->in;
    xz->avail_in = flow->in_left;
    xz->next_out = (uint8_t *)flow->out;
    xz->avail_out = flow->out_left;
    lzma_ret result = lzma_memlimit_set(xz, flow->granted);
    if (result == LZMA_OK)
        result = lzma_code(xz, LZMA_RUN);
    advance(flow, xz->avail_in, xz->avail_out);
    switch (result) {
    case LZMA_OK:
    case LZMA_BUF_ERROR:
        return SBM_STEP_GOING;
    case LZMA_STREAM_END:
        return SBM_STEP_ENDED;
    case LZMA_MEMLIMIT_ERROR:
        return want(flow, lzma_memusage(xz));
    default:
        return result == LZMA_MEM_ERROR ? SBM_STEP_NO_MEMORY : SBM_STEP_CORRUPT;
    }
}

static void xz_release(void *state)
{
    lzma_end(state);
    memset(state, 0, sizeof(lzma_stream));
}

static void bzip2_release(void *state)
{
    (void)BZ2_bzDecompressEnd(state);
    memset(state, 0, sizeof(bz_stream));
}

static sbm_step bzip2_begin(void *state, sbm_flow *flow)
{
    enum { LARGEST_BLOCK_NEEDS = 3700 * 1024 }; /* from bzip2's manual */
    if (flow->granted < LARGEST_BLOCK_NEEDS)
        return want(flow, LARGEST_BLOCK_NEEDS);
    bzip2_release(state);
    return BZ2_bzDecompressInit(state, 0, 0) == BZ_OK ? SBM_STEP_GOING : SBM_STEP_NO_MEMORY;
}

static sbm_step bzip2_step(void *state, sbm_flow *flow)
{
    bz_stream *bzip2 = state;
    bzip2->next_in = (char *)flow->in;
    bzip2->avail_in = (unsigned)flow->in_left;
    bzip2->next_out = flow->out;
    bzip2->avail_out = (unsigned)flow->out_left;
    const int result = BZ2_bzDecompress(bzip2);
    advance(flow, bzip2->avail_in, bzip2->avail_out);
    if (result == BZ_OK || result == BZ_STREAM_END)
        return result == BZ_OK ? SBM_STEP_GOING : SBM_STEP_ENDED;
    return result == BZ_MEM_ERROR ? SBM_STEP_NO_MEMORY : SBM_STEP_CORRUPT;
}

static sbm_step utf16_begin(void *state, sbm_flow *flow)
{
    (void)flow;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return SBM_STEP_NO_MEMORY;
    *(iconv_t *)state = converter;
    return SBM_STEP_GOING;
}

static sbm_step utf16_step(void *state, sbm_flow *flow)
{
    const size_t result =
        iconv(*(iconv_t *)state, (char **)&flow->in, &flow->in_left, &flow->out, &flow->out_left);
    return result == (size_t)-1 && errno == EILSEQ ? SBM_STEP_CORRUPT : SBM_STEP_GOING;
}

static void utf16_release(void *state)
{
    iconv_t *converter = state;
    if (*converter)
        (void)iconv_close(*converter);
    *converter = NULL;
}

const sbm_decoder *sbm_decoder_for(const uint8_t *start, size_t length)
{
    static const sbm_decoder gzip = {"gzip", false, false, gzip_begin, gzip_step, gzip_release};
    static const sbm_decoder zstd = {"zstd", false, false, zstd_begin, zstd_step, zstd_release};
    static const sbm_decoder xz = {"xz", false, true, xz_begin, xz_step, xz_release};
    static const sbm_decoder bzip2 = {"bzip2",     false,      false,
                                      bzip2_begin, bzip2_step, bzip2_release};
    static const sbm_decoder utf16 = {"UTF-16",    true,       false,
                                      utf16_begin, utf16_step, utf16_release};

    uint8_t magic[8] = {0};
    memcpy(magic, start, SBM_MIN(length, sizeof magic));
    const bool skippable_frame = magic[0] >> 4 == 5 && memcmp(magic + 1, "\x2A\x4D\x18", 3) == 0;
    if (skippable_frame || memcmp(magic, "\x28\xB5\x2F\xFD", 4) == 0)
        return &zstd;
    if (memcmp(magic, "\x1F\x8B", 2) == 0)
        return &gzip;
    if (memcmp(magic, "\3757zXZ", 5) == 0)
        return &xz;
    /* "BZh" could start an id, so look also for the start of a block, or of the trailer. */
    if (memcmp(magic, "BZh", 3) == 0 &&
        (length < sizeof magic || memcmp(magic + 4, "1AY&", 4) == 0 || magic[4] == 0x17))
        return &bzip2;
    if (memcmp(magic, "\xFF\xFE", 2) == 0 || memcmp(magic, "\xFE\xFF", 2) == 0)
        return &utf16;
    return NULL;
}
