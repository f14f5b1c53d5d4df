/* One key of a result's fit.json, whose matrices and tables may be too long to parse for it. */
#include <stdio.h>
#include <string.h>

#include "sbm/result.h"

/* In every release, the outermost keys, and no others, start a line with two spaces. */
#define KEY_START "\n  \""

const char *sbm_result_figure(const sbm_result *result, const char *key, size_t *size)
{
    *size = 0;
    size_t length = 0;
    const char *json = sbm_result_bytes(result, "fit.json", &length);
    char label[64];
    const size_t label_length = (size_t)snprintf(label, sizeof label, KEY_START "%s\": ", key);
    if (!json || label_length >= sizeof label)
        return NULL;
    const char *value = memmem(json, length, label, label_length);
    if (!value)
        return NULL;
    value += label_length;
    const size_t rest = length - (size_t)(value - json);
    const char *end = memmem(value, rest, "," KEY_START, strlen("," KEY_START));
    if (!end)
        end = memmem(value, rest, "\n}", 2);
    if (!end)
        return NULL;
    *size = (size_t)(end - value);
    return value;
}
