/* A library to preload, which makes the Nth event of one kind go wrong.
 *
 *     SBM_FAULT=allocation:N   the allocation or mapping fails
 *     SBM_FAULT=write:N        the write, flush, rename, link or directory fails for lack of space
 *     SBM_FAULT=kill:N         SIGKILL comes before that change to a file, deletions included
 *     SBM_FAULT=interrupt:N    SIGINT comes there
 *     SBM_FAULT=pause:N        SIGSTOP comes once that mapping of a file has been made
 *     SBM_FAULT=space:N        every disk claims to have N bytes free
 *
 * When it strikes, it says so on standard error. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef enum fault { NONE, ALLOCATION, WRITE, KILL, INTERRUPT, PAUSE, SPACE, FAULTS } fault;

static fault chosen;
static long number;
static atomic_long events;

__attribute__((constructor)) static void read_settings(void)
{
    static const char *const names[] = {
        "", "allocation:", "write:", "kill:", "interrupt:", "pause:", "space:"};
    const char *setting = getenv("SBM_FAULT");
    for (fault kind = ALLOCATION; setting && kind < FAULTS; kind++) {
        if (strncmp(setting, names[kind], strlen(names[kind])) == 0) {
            chosen = kind;
            number = strtol(setting + strlen(names[kind]), NULL, 10);
        }
    }
}

static bool strikes(fault kind, int cause)
{
    static const char note[] = "[fault]\n";
    if (kind != chosen || atomic_fetch_add(&events, 1) + 1 != number)
        return false;
    (void)syscall(SYS_write, STDERR_FILENO, note, sizeof note - 1);
    errno = cause;
    return true;
}

static void before_change(void)
{
    if (strikes(KILL, errno) || strikes(INTERRUPT, errno))
        (void)raise(chosen == KILL ? SIGKILL : SIGINT);
}

static bool write_fails(long descriptor)
{
    if (descriptor == STDERR_FILENO)
        return false;
    before_change();
    return strikes(WRITE, ENOSPC);
}

static long after_mapping(long address, long descriptor)
{
    if ((int)descriptor >= 0 && strikes(PAUSE, errno))
        (void)raise(SIGSTOP);
    return address;
}

/* Every argument here is a pointer or an integer, and travels in a register of its own. */
#define REPLACE(name, result)                                                                      \
    long replace_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);            \
    long replace_##name(long a, long b, long c, long d, long e, long f)                            \
    {                                                                                              \
        (void)a, (void)b, (void)c, (void)d, (void)e, (void)f;                                      \
        return (result);                                                                           \
    }
#define WRITING(descriptor, ...) (write_fails((int)(descriptor)) ? -1 : syscall(__VA_ARGS__))
#define DELETING(...) (before_change(), syscall(SYS_unlinkat, __VA_ARGS__))
#define ALLOCATING(call) (strikes(ALLOCATION, ENOMEM) ? 0 : (call))
#define MAPPING(...) (strikes(ALLOCATION, ENOMEM) ? -1 : syscall(SYS_mmap, __VA_ARGS__))

long glibc_malloc(long bytes) __asm__("__libc_malloc");
long glibc_calloc(long count, long bytes) __asm__("__libc_calloc");
long glibc_realloc(long block, long bytes) __asm__("__libc_realloc");
long glibc_memalign(long alignment, long bytes) __asm__("__libc_memalign");

/* clang-format off */
REPLACE(malloc, ALLOCATING(glibc_malloc(a)))
REPLACE(calloc, ALLOCATING(glibc_calloc(a, b)))
REPLACE(realloc, ALLOCATING(glibc_realloc(a, b)))
REPLACE(aligned_alloc, ALLOCATING(glibc_memalign(a, b)))
REPLACE(mmap, after_mapping(MAPPING(a, b, c, d, e, f), e))
REPLACE(mmap64, after_mapping(MAPPING(a, b, c, d, e, f), e))

REPLACE(write, WRITING(a, SYS_write, a, b, c))
REPLACE(writev, WRITING(a, SYS_writev, a, b, c))
REPLACE(pwrite, WRITING(a, SYS_pwrite64, a, b, c, d))
REPLACE(pwrite64, WRITING(a, SYS_pwrite64, a, b, c, d))
REPLACE(fsync, WRITING(a, SYS_fsync, a))
REPLACE(mkdir, WRITING(-1, SYS_mkdirat, AT_FDCWD, a, b))
REPLACE(rename, WRITING(-1, SYS_renameat2, AT_FDCWD, a, AT_FDCWD, b, 0))
REPLACE(mkdirat, WRITING(-1, SYS_mkdirat, a, b, c))
REPLACE(linkat, WRITING(-1, SYS_linkat, a, b, c, d, e))
REPLACE(symlinkat, WRITING(-1, SYS_symlinkat, a, b, c))
REPLACE(renameat, WRITING(-1, SYS_renameat2, a, b, c, d, 0))
REPLACE(renameat2, WRITING(-1, SYS_renameat2, a, b, c, d, e))

REPLACE(unlink, DELETING(AT_FDCWD, a, 0))
REPLACE(unlinkat, DELETING(a, b, c))
REPLACE(rmdir, DELETING(AT_FDCWD, a, AT_REMOVEDIR))
/* clang-format on */

int replace_statvfs(const char *path, struct statvfs *disk) __asm__("statvfs64");
int replace_statvfs(const char *path, struct statvfs *disk)
{
    const unsigned long plenty = 1UL << 50;
    *disk = (struct statvfs){.f_frsize = 1,
                             .f_blocks = plenty,
                             .f_bavail = chosen == SPACE ? (unsigned long)number : plenty};
    return access(path, F_OK);
}
