/* A library to preload, which makes this machine behave like another. SBM_MACHINE holds any of:
 *
 *     no-holes      files cannot have holes punched, as on NFS 3
 *     no-exchange   directories cannot be exchanged, as on NFS
 *     no-links      there are no links of either kind, as on FAT
 *     pages=N       memory pages have N bytes
 *     log=N         from its Nth call on, the logarithm is a little too large
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *traits = "";
static long page_bytes, first_wrong_log;
static double (*true_log)(double);

static long number_after(const char *key)
{
    const char *found = strstr(traits, key);
    return found ? strtol(found + strlen(key), NULL, 10) : 0;
}

__attribute__((constructor)) static void read_settings(void)
{
    const char *setting = getenv("SBM_MACHINE");
    traits = setting ? setting : "";
    page_bytes = number_after("pages=");
    first_wrong_log = number_after("log=");
    true_log = (double (*)(double))dlsym(RTLD_NEXT, "log");
}

/* Every argument here is a pointer or an integer, and travels in a register of its own. */
typedef long call(long a, long b, long c, long d, long e);

#define REFUSE(name, trait, cause)                                                                 \
    call refuse_##name __asm__(#name);                                                             \
    long refuse_##name(long a, long b, long c, long d, long e)                                     \
    {                                                                                              \
        if (!strstr(traits, trait))                                                                \
            return ((call *)dlsym(RTLD_NEXT, #name))(a, b, c, d, e);                               \
        errno = cause;                                                                             \
        return -1;                                                                                 \
    }

/* clang-format off */
REFUSE(fallocate64, "no-holes", EOPNOTSUPP)
REFUSE(renameat2, "no-exchange", EINVAL)
REFUSE(linkat, "no-links", EPERM)
REFUSE(symlinkat, "no-links", EPERM)

long replace_sysconf(int name) __asm__("sysconf");
double replace_log(double x) __asm__("log");
/* clang-format on */

long replace_sysconf(int name)
{
    if (name == _SC_PAGESIZE && page_bytes)
        return page_bytes;
    return ((long (*)(int))dlsym(RTLD_NEXT, "sysconf"))(name);
}

double replace_log(double x)
{
    static atomic_long calls;
    const bool wrong = first_wrong_log && atomic_fetch_add(&calls, 1) + 1 >= first_wrong_log;
    return true_log(x) * (wrong ? 1 + 0x1p-40 : 1);
}
