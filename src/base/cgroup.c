#include "base/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/directory.h"

/* The number in a file's first or second word. 0 if there is none, or it is "max" or -1. */
static uint64_t read_number(const char *folder, const char *name, bool second)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char line[64];
    const char *word = fgets(line, sizeof line, file);
    (void)fclose(file);
    if (word && second)
        word = strchr(word, ' ');
    const long long number = word ? strtoll(word, NULL, 10) : 0;
    return number > 0 ? (uint64_t)number : 0;
}

static void tighten(uint64_t *limit, uint64_t amount, uint64_t unit)
{
    if (amount && unit)
        *limit = SBM_MIN(*limit, sbm_divide_up(amount, unit));
}

static void read_group(const char *folder, bool unified, sbm_allowance *allowance)
{
    if (unified) {
        tighten(&allowance->memory, read_number(folder, "memory.max", false), 1);
        tighten(&allowance->memory, read_number(folder, "memory.high", false), 1);
        tighten(&allowance->cores, read_number(folder, "cpu.max", false),
                read_number(folder, "cpu.max", true));
    } else {
        tighten(&allowance->memory, read_number(folder, "memory.limit_in_bytes", false), 1);
        tighten(&allowance->cores, read_number(folder, "cpu.cfs_quota_us", false),
                read_number(folder, "cpu.cfs_period_us", false));
    }
}

/* One line of the membership. */
typedef struct membership_line {
    const char *mount;
    const char *controllers; /* none in version 2 */
    const char *group;
    sbm_allowance *allowance;
} membership_line;

/* Inside a container the mount may start at the group itself, whatever path is listed. Walking up
 * to the mount finds its limits then too. */
static void read_ancestors(const membership_line *line, const char *hierarchy)
{
    for (const char *end = strchr(line->group, '\0'); end;
         end = memrchr(line->group, '/', (size_t)(end - line->group))) {
        char folder[PATH_MAX];
        if (snprintf(folder, sizeof folder, "%s/%s%.*s", line->mount, hierarchy,
                     (int)(end - line->group), line->group) < PATH_MAX)
            read_group(folder, !*line->controllers, line->allowance);
    }
}

static bool lists(const char *names, const char *name)
{
    for (const char *at = names;; at++) {
        const size_t length = strcspn(at, ",");
        if (length == strlen(name) && memcmp(at, name, length) == 0)
            return true;
        at += length;
        if (!*at)
            return false;
    }
}

/* A hierarchy of version 1 is mounted under some of its controllers' names, in any order. */
static bool read_hierarchy(void *context, int directory, const char *name)
{
    (void)directory;
    static const char *const limiting[] = {"cpu", "memory"};
    const membership_line *line = context;
    for (size_t i = 0; i < SBM_COUNT(limiting); i++)
        if (lists(line->controllers, limiting[i]) && lists(name, limiting[i]))
            read_ancestors(line, name);
    return true;
}

sbm_allowance sbm_cgroup_allowance(const char *membership, const char *mount)
{
    sbm_allowance allowance = {UINT64_MAX, UINT64_MAX};
    FILE *file = fopen(membership, "re");
    if (!file)
        return allowance;
    char text[PATH_MAX];
    while (fgets(text, sizeof text, file)) {
        /* NUMBER:CONTROLLERS:GROUP */
        char *rest = text;
        membership_line line = {.mount = mount, .allowance = &allowance};
        (void)strsep(&rest, ":");
        line.controllers = strsep(&rest, ":");
        line.group = strsep(&rest, "\n");
        if (line.group && *line.controllers)
            (void)sbm_each_entry(AT_FDCWD, mount, read_hierarchy, &line);
        else if (line.group)
            read_ancestors(&line, "");
    }
    (void)fclose(file);
    return allowance;
}
