#include "sbm/parse.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "input/sniff/names.h"
#include "sbm/fit.h"

static const char size_units[] = "KMGT";

/* Reads the decimal that starts the text, and returns its end, or NULL. */
static const char *read_decimal(const char *text, double *number)
{
    char *end = NULL;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    const bool decimal = end > text && end <= text + strspn(text, "0123456789+-.eE");
    return decimal && isfinite(*number) ? end : NULL;
}

bool sbm_parse_real(const char *text, double *number)
{
    const char *end = read_decimal(text, number);
    return end && !*end;
}

bool sbm_parse_whole(const char *text, uint64_t *number)
{
    if (!isdigit((unsigned char)*text))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (!*end)
        return errno == 0;
    /* Not 1.000, which is a thousand in much of the world. */
    double real = 0;
    if (!strpbrk(text, "eE") || !sbm_parse_real(text, &real) || real != floor(real) ||
        real >= 0x1p53)
        return false;
    *number = (uint64_t)real;
    return true;
}

bool sbm_parse_size(const char *text, uint64_t *bytes)
{
    double size = 0;
    const char *rest = read_decimal(text, &size);
    if (!rest)
        return false;
    const char *unit = *rest ? strchr(size_units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        size = ldexp(size, 10 * (int)(unit - size_units + 1));
        rest += strcasecmp(rest + 1, "iB") == 0 ? 2 : 1;
    }
    if ((*rest && strcasecmp(rest, "B") != 0) || size < 0 || size >= 0x1p62)
        return false;
    *bytes = (uint64_t)size;
    return true;
}

static bool read_blocks(const char *text, uint32_t *blocks)
{
    uint64_t number = 0;
    const bool good = sbm_parse_whole(text, &number) && number >= 1 && number <= SBM_MAX_BLOCKS;
    *blocks = (uint32_t)number;
    return good;
}

bool sbm_parse_blocks(const char *text, uint32_t *least, uint32_t *most)
{
    const char *colon = strchr(text, ':');
    char first[256];
    (void)snprintf(first, sizeof first, "%.*s", (int)strcspn(text, ":"), text);
    return read_blocks(first, least) && read_blocks(colon ? colon + 1 : text, most) &&
           *least <= *most;
}

typedef struct named_value {
    const char *name;
    int value;
} named_value;

static bool look_up(const named_value *names, const char *text, int *value)
{
    while (names->name && strcasecmp(names->name, text) != 0)
        names++;
    *value = names->value;
    return names->name != NULL;
}

bool sbm_parse_format(const char *text, sbm_format *format)
{
    static const named_value names[] = {
        {"auto", SBM_FORMAT_AUTO},
        {"edges", SBM_FORMAT_EDGES},
        {"edgelist", SBM_FORMAT_EDGES},
        {"csv", SBM_FORMAT_EDGES},
        {"tsv", SBM_FORMAT_EDGES},
        {"adjacency", SBM_FORMAT_ADJACENCY},
        {"adjlist", SBM_FORMAT_ADJACENCY},
        {"matrix-market", SBM_FORMAT_MATRIX_MARKET},
        {"mtx", SBM_FORMAT_MATRIX_MARKET},
        {"metis", SBM_FORMAT_METIS},
        {"konect", SBM_FORMAT_KONECT},
        {"matrix", SBM_FORMAT_MATRIX},
        {"graphml", SBM_FORMAT_GRAPHML},
        {"gexf", SBM_FORMAT_GEXF},
        {"gml", SBM_FORMAT_GML},
        {"pajek", SBM_FORMAT_PAJEK},
        {0},
    };
    int value = 0;
    const bool known = look_up(names, text, &value);
    *format = (sbm_format)value;
    return known;
}

bool sbm_parse_separator(const char *text, char *separator)
{
    static const named_value names[] = {
        {"space", ' '},
        {" ", ' '},
        {"tab", '\t'},
        {"\t", '\t'},
        {"\\t", '\t'},
        {"comma", ','},
        {"semicolon", ';'},
        {"pipe", '|'},
        {"::", SBM_SEPARATOR_COLONS},
        {0},
    };
    int value = 0;
    if (!look_up(names, text, &value) && strlen(text) == 1 && ispunct((unsigned char)*text))
        value = (unsigned char)*text;
    *separator = (char)value;
    return value != 0 && value != '"';
}

bool sbm_parse_edge_columns(const char *const *names, size_t count, uint32_t ends[2])
{
    sbm_split header = {0};
    header.count = header.width = (uint32_t)SBM_MIN(count, SBM_MAX_COLUMNS);
    if (count < 2)
        return false;
    for (uint32_t i = 0; i < header.count; i++)
        header.fields[i] = (sbm_field){.text = names[i], .length = (uint32_t)strlen(names[i])};
    const sbm_naming naming = sbm_read_names(&header, SBM_TABLE_PAIRS);
    memcpy(ends, naming.columns, sizeof naming.columns);
    return !naming.may_have_key;
}
