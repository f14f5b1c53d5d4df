/* A name is read without case or punctuation, as a word with nouns around it: FromNodeId is "from",
 * user_1 is "1", and Person.id is nouns alone. */
#include "input/sniff/names.h"

#include <ctype.h>

#include "base/random.h"

enum { NAME_BYTES = 32, NAMED_COLUMNS = 256 };

typedef struct name {
    char word[NAME_BYTES];
    uint32_t nouns; /* a bit for each noun that was taken off */
} name;

static const char *const nouns[] = {"id",     "node",  "vertex",  "name", "user",    "person",
                                    "author", "actor", "account", "page", "protein", "gene"};
enum { UNDERSCORE = 1 << SBM_COUNT(nouns) }; /* as in Neo4j's _start, counted as a noun */

/* The first pair that a header holds is taken. */
static const struct {
    const char *source, *target;
    sbm_evidence evidence;
    bool needs_noun; /* a bare start and end are times, and a bare a and b are ids */
} pairs[] = {
    {"source", "target", SBM_EVIDENCE_SURE, false},
    {"source", "destination", SBM_EVIDENCE_SURE, false},
    {"source", "dest", SBM_EVIDENCE_SURE, false},
    {"src", "dst", SBM_EVIDENCE_SURE, false},
    {"src", "dest", SBM_EVIDENCE_SURE, false},
    {"src", "tgt", SBM_EVIDENCE_SURE, false},
    {"src", "trg", SBM_EVIDENCE_SURE, false},
    {"start", "end", SBM_EVIDENCE_SURE, true},
    {"1", "2", SBM_EVIDENCE_LIKELY, true},
    {"a", "b", SBM_EVIDENCE_LIKELY, true},
    {"from", "to", SBM_EVIDENCE_SURE, false},
    {"sender", "receiver", SBM_EVIDENCE_LIKELY, false},
    {"sender", "recipient", SBM_EVIDENCE_LIKELY, false},
    {"follower", "followee", SBM_EVIDENCE_LIKELY, false},
    {"follower", "followed", SBM_EVIDENCE_LIKELY, false},
    {"origin", "destination", SBM_EVIDENCE_LIKELY, false},
    {"origin", "dest", SBM_EVIDENCE_LIKELY, false},
    {"citing", "cited", SBM_EVIDENCE_LIKELY, false},
    {"ego", "alter", SBM_EVIDENCE_LIKELY, false},
    {"caller", "callee", SBM_EVIDENCE_LIKELY, false},
    {"var1", "var2", SBM_EVIDENCE_LIKELY, false},   /* R's as.data.frame(table) */
    {"level0", "level1", SBM_EVIDENCE_SURE, false}, /* pandas' stack().reset_index() */
    {"v1", "v2", SBM_EVIDENCE_LIKELY, false},
    {"u", "v", SBM_EVIDENCE_LIKELY, false},
    {"i", "j", SBM_EVIDENCE_LIKELY, false},
};

/* Lists end with NULL, and have the likeliest first. */
static const char *const classes[] = {
    "block",     "community", "cluster",  "class",      "modularityclass", "group", "membership",
    "partition", "module",    "category", "department", "truth",           NULL};
static const char *const labels[] = {"label", NULL};
static const char *const doubtful_classes[] = {"label", "target", NULL};
static const char *const weights[] = {"weight",   "weights", "edgeweight", "wt",        "count",
                                      "strength", "value",   "freq",       "frequency", NULL};
static const char *const times[] = {"time",     "timestamp", "ts",   "date",
                                    "datetime", "createdat", "year", NULL};
static const char *const probabilities[] = {"probability", NULL};
static const char *const directions[] = {"type", NULL};
static const char *const nouns_alone[] = {"", NULL};
static const char *const row_numbers[] = {"unnamed0", "index", "rownames", NULL};
static const char *const other_ends[] = {
    "friend",     "friends", "follower", "following", "neighbor", "neighbors", "neighbour",
    "neighbours", "item",    "parent",   "child",     "source",   "target",    NULL};

static bool take_noun(name *read)
{
    const size_t length = strlen(read->word);
    for (size_t i = 0; i < SBM_COUNT(nouns); i++) {
        const size_t bytes = strlen(nouns[i]);
        if (length >= bytes && strcmp(read->word + length - bytes, nouns[i]) == 0)
            read->word[length - bytes] = '\0';
        else if (strncmp(read->word, nouns[i], bytes) == 0)
            memmove(read->word, read->word + bytes, length - bytes + 1);
        else
            continue;
        read->nouns |= 1U << i;
        return true;
    }
    return false;
}

static name read_name(const sbm_field *field)
{
    static const name unknown = {"?", 0};
    const char *at = field->text;
    const char *end = at + field->length;
    /* Neo4j has NAME:START_ID(SPACE) and NAME:TYPE. */
    const char *colon = memchr(at, ':', field->length);
    if (colon && memmem(colon, (size_t)(end - colon), "_ID", 3))
        at = colon;
    else if (colon && colon > at && colon + 1 < end && isalpha((unsigned char)colon[1]))
        end = colon;
    name read = {.nouns = at < end && *at == '_' ? UNDERSCORE : 0};
    for (size_t length = 0; at < end && *at != '('; at++) {
        if (length == NAME_BYTES - 1 || (unsigned char)*at >= 0x80)
            return unknown;
        if (isalnum((unsigned char)*at))
            read.word[length++] = sbm_lower(*at);
    }
    if (!read.word[0])
        return unknown;
    while (take_noun(&read))
        continue;
    return read;
}

typedef struct header_names {
    uint32_t count;
    name names[NAMED_COLUMNS];
} header_names;

static uint32_t find_any(const header_names *header, const char *const *words)
{
    for (; *words; words++)
        for (uint32_t column = 0; column < header->count; column++)
            if (strcmp(header->names[column].word, *words) == 0)
                return column;
    return SBM_NO_COLUMN;
}

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

/* The two must have the same nouns, so that source_name is not paired with target_id. */
static bool find_pair(const header_names *header, size_t pair, uint32_t columns[2])
{
    for (uint32_t i = 0; i < header->count; i++) {
        const name *source = &header->names[i];
        if (strcmp(source->word, pairs[pair].source) != 0 ||
            (pairs[pair].needs_noun && !source->nouns))
            continue;
        for (uint32_t j = 0; j < header->count; j++) {
            const name *target = &header->names[j];
            if (target->nouns == source->nouns && strcmp(target->word, pairs[pair].target) == 0) {
                columns[0] = i;
                columns[1] = j;
                return true;
            }
        }
    }
    return false;
}

static bool names_an_attribute(const header_names *header, uint32_t column)
{
    const char *word = header->names[column].word;
    return is_among(word, weights) || is_among(word, times);
}

/* The first column from `column` on that is not `taken`, a weight, a time or a row index. */
static uint32_t next_free(const sbm_split *row, const header_names *header, uint32_t column,
                          uint32_t taken, uint32_t needed)
{
    for (; column + needed < header->count; column++) {
        const char *word = header->names[column].word;
        const bool index = row->fields[column].length == 0 || is_among(word, row_numbers);
        if (column != taken && !index && !names_an_attribute(header, column))
            return column;
    }
    return column + (column == taken);
}

static bool ends_in_id(const sbm_field *field)
{
    const sbm_field tail = {field->text + field->length - SBM_MIN(field->length, 3), .length = 3};
    return field->length > 3 && (sbm_field_is(&tail, "_id") || sbm_field_is(&tail, ".id"));
}

static bool names_an_end(const sbm_split *row, const header_names *header, uint32_t column)
{
    if (column >= header->count)
        return false;
    const name *read = &header->names[column];
    return !read->word[0] || is_among(read->word, other_ends) || ends_in_id(&row->fields[column]);
}

/* A hash of the GROUP in Neo4j's :START_ID(GROUP), or 0. */
static uint64_t id_group(const sbm_field *field)
{
    static const char opening[] = "_ID(";
    const char *group = memmem(field->text, field->length, opening, strlen(opening));
    return group ? XXH3_64bits(group, (size_t)(field->text + field->length - group)) : 0;
}

static bool names_node_and_attribute(const sbm_split *row, const header_names *header,
                                     const uint32_t columns[2])
{
    if (columns[1] >= header->count || header->names[columns[0]].word[0])
        return false;
    const char *word = header->names[columns[1]].word;
    return is_among(word, classes) || is_among(word, labels) ||
           sbm_field_is(&row->fields[columns[1]], "name");
}

static void name_pairs(const sbm_split *row, const header_names *header, sbm_naming *naming)
{
    uint32_t *columns = naming->columns;
    naming->weight = find_any(header, weights);
    naming->direction = find_any(header, directions);
    for (size_t pair = 0; pair < SBM_COUNT(pairs); pair++) {
        if (find_pair(header, pair, columns)) {
            naming->evidence = pairs[pair].evidence;
            naming->placed = true;
            const uint64_t groups[2] = {id_group(&row->fields[columns[0]]),
                                        id_group(&row->fields[columns[1]])};
            naming->two_id_spaces = groups[0] && groups[1] && groups[0] != groups[1];
            naming->id_groups = groups[0] || groups[1] ? sbm_hash(groups[0], groups[1]) : 0;
            return;
        }
    }
    columns[0] = next_free(row, header, 0, SBM_NO_COLUMN, 2);
    columns[1] = next_free(row, header, columns[0] + 1, SBM_NO_COLUMN, 1);
    naming->node_table = names_node_and_attribute(row, header, columns);
    if (naming->node_table ||
        (names_an_end(row, header, columns[0]) && names_an_end(row, header, columns[1])))
        naming->evidence = SBM_EVIDENCE_LIKELY;
    if (header->count < 3)
        return;
    if (naming->weight != SBM_NO_COLUMN || is_among(header->names[0].word, times))
        naming->evidence = SBM_EVIDENCE_LIKELY;
    /* In user_id,friend_id,group_id the friend belongs with the user. */
    const bool ends_follow = names_an_end(row, header, 1) && names_an_end(row, header, 2) &&
                             !is_among(header->names[1].word, other_ends);
    naming->may_have_key = !names_an_attribute(header, 1) && !names_an_attribute(header, 2) &&
                           (ends_follow || sbm_may_name_rows(&row->fields[0]));
}

static void name_nodes(const sbm_split *row, const header_names *header, bool with_class,
                       sbm_naming *naming)
{
    uint32_t class = with_class ? find_any(header, classes) : SBM_NO_COLUMN;
    uint32_t node = find_any(header, nouns_alone);
    /* Of `name,id`, the id is what edges use. */
    for (uint32_t column = header->count; column--;)
        if (sbm_field_is(&row->fields[column], "id") || sbm_field_is(&row->fields[column], "node"))
            node = column;
    /* With no other name for the node, a label is that if it comes first or a class is named. */
    const uint32_t label = find_any(header, labels);
    if (node == SBM_NO_COLUMN && (label == 0 || class != SBM_NO_COLUMN))
        node = label;
    if (with_class && class == SBM_NO_COLUMN && find_any(header, doubtful_classes) != node)
        class = find_any(header, doubtful_classes);
    const bool node_named = node != SBM_NO_COLUMN;
    const bool class_named = class != SBM_NO_COLUMN;
    naming->placed = node_named || class_named;
    naming->evidence = naming->placed ? SBM_EVIDENCE_LIKELY : SBM_EVIDENCE_NONE;
    if (node_named && class_named)
        naming->evidence = SBM_EVIDENCE_SURE;
    /* An unnamed index is the node itself if only a class follows it. */
    naming->columns[0] = node_named ? node : next_free(row, header, 0, class, 1 + with_class);
    naming->columns[1] = class_named ? class : next_free(row, header, 0, naming->columns[0], 1);
    if (with_class)
        naming->weight = find_any(header, probabilities);
}

sbm_naming sbm_read_names(const sbm_split *header, sbm_table_kind kind)
{
    header_names names;
    names.count = SBM_MIN(header->width, NAMED_COLUMNS);
    for (uint32_t column = 0; column < names.count; column++)
        names.names[column] = read_name(&header->fields[column]);
    sbm_naming naming = {.weight = SBM_NO_COLUMN, .direction = SBM_NO_COLUMN};
    if (kind == SBM_TABLE_PAIRS)
        name_pairs(header, &names, &naming);
    else
        name_nodes(header, &names, kind == SBM_TABLE_CLASSES, &naming);
    return naming;
}

bool sbm_names_a_class(const sbm_field *field)
{
    return is_among(read_name(field).word, classes);
}

bool sbm_names_a_time(const sbm_field *field)
{
    return is_among(read_name(field).word, times);
}

uint32_t sbm_weight_merit(const sbm_field *field)
{
    const name read = read_name(field);
    for (uint32_t i = 0; weights[i]; i++)
        if (strcmp(read.word, weights[i]) == 0)
            return (uint32_t)SBM_COUNT(weights) - i;
    return 0;
}

bool sbm_may_name_rows(const sbm_field *field)
{
    static const char *const words[] = {"edge", "row", "x", "no", "nr", "1", "key", "link", NULL};
    return sbm_field_is(field, "id") || is_among(read_name(field).word, words);
}
