/* Compressions and encodings behind one interface. Each is known by its first bytes. */
#ifndef SBM_INPUT_BYTES_DECODER_H
#define SBM_INPUT_BYTES_DECODER_H

#include "base/common.h"

typedef struct sbm_flow {
    const uint8_t *in;
    size_t in_left;
    char *out;
    size_t out_left;
    size_t granted; /* the memory that the decoder may allocate */
    size_t wanted;  /* set with SBM_STEP_WANTS_MEMORY */
    bool unchecked; /* set by `begin` if the member has no checksum */
    bool continued; /* set by `begin` if another member must follow this one */
} sbm_flow;

typedef enum sbm_step {
    SBM_STEP_GOING,
    SBM_STEP_ENDED,        /* a member or frame is whole, and its checksum is right */
    SBM_STEP_WANTS_MEMORY, /* grant it and call again */
    SBM_STEP_CORRUPT,
    SBM_STEP_NO_MEMORY
} sbm_step;

/* The state starts zeroed, with sbm_decoder_state_bytes(), and serves one member after another. */
typedef struct sbm_decoder {
    const char *name;
    bool encoding; /* it has no end marker */
    bool padded;   /* zeros may stand between its members */
    /* Begins a member, whose header is in flow->in unless the input is cut. */
    sbm_step (*begin)(void *state, sbm_flow *flow);
    sbm_step (*step)(void *state, sbm_flow *flow);
    /* Frees what it allocated, and leaves the state zeroed. */
    void (*release)(void *state);
} sbm_decoder;

size_t sbm_decoder_state_bytes(void);

/* NULL for plain bytes. */
const sbm_decoder *sbm_decoder_for(const uint8_t *start, size_t length);

#endif
