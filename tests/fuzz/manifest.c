/* Any bytes are refused or are the very text of a manifest; and any manifest that is accepted keeps
 * its values, and is refused after one of its bits has flipped. */
#include "store/manifest.h"

#include <string.h>

#include "fuzz.h"

static bool parse(const char *text, size_t length, sbm_manifest *manifest)
{
    sbm_job job;
    sbm_error error;
    start_job(&job, &error, false);
    const sbm_status status = sbm_manifest_parse(&job, "manifest", text, length, manifest);
    REQUIRE(status == SBM_OK || strstr(error.message, "manifest"));
    return status == SBM_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char text[SBM_MANIFEST_BYTES];
    sbm_manifest read = {0};
    if (parse((const char *)data, size, &read))
        REQUIRE(sbm_manifest_format(&read, text) == size && memcmp(text, data, size) == 0);

    /* Mutation cannot find a checksum, so the bytes are also used as the values. */
    sbm_manifest written;
    uint16_t bit = 0;
    if (size < sizeof written + sizeof bit)
        return 0;
    memcpy(&written, data, sizeof written);
    memcpy(&bit, data + sizeof written, sizeof bit);
    written.version = SBM_STORE_VERSION;
    const size_t length = sbm_manifest_format(&written, text);
    REQUIRE(length < sizeof text);
    if (parse(text, length, &read))
        REQUIRE(memcmp(&read, &written, sizeof read) == 0);
    text[bit / 8 % length] ^= (char)(1 << bit % 8);
    REQUIRE(!parse(text, length, &read));
    return 0;
}
