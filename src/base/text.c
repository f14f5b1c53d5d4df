#include "sbm/text.h"

#include <string.h>

#include "base/common.h"

/* The C0 and C1 controls, and the characters that reorder or break a line. */
static bool is_obeyed(uint32_t point)
{
    return point < 0x20 || (point >= 0x7F && point < 0xA0) ||
           (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
}

/* The length of the harmless UTF-8 character that starts the text, or 0. */
static size_t harmless_length(const unsigned char *text, size_t length)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return !is_obeyed(text[0]);
    const size_t bytes = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
    if (text[0] < 0xC0 || text[0] > 0xF4 || bytes > length)
        return 0;
    uint32_t point = text[0] & (0x7FU >> bytes);
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3FU);
    }
    const bool valid = point >= least[bytes] && point <= 0x10FFFF && point >> 11 != 0xD800 >> 11;
    return valid && !is_obeyed(point) ? bytes : 0;
}

const char *sbm_printable(char *shown, size_t capacity, const char *text, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    static const char cut[] = "...";
    enum { ESCAPE_BYTES = 4 };
    size_t used = 0;
    for (size_t at = 0; at < length;) {
        const unsigned char *next = (const unsigned char *)text + at;
        const size_t bytes = harmless_length(next, length - at);
        if (used + (bytes ? bytes : ESCAPE_BYTES) + sizeof cut > capacity) {
            memcpy(shown + used, cut, sizeof cut);
            return shown;
        }
        if (bytes)
            memcpy(shown + used, next, bytes);
        else
            memcpy(shown + used, (char[]){'\\', 'x', digits[*next >> 4], digits[*next & 15]},
                   ESCAPE_BYTES);
        used += bytes ? bytes : ESCAPE_BYTES;
        at += bytes ? bytes : 1;
    }
    shown[used] = '\0';
    return shown;
}
