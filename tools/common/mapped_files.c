/* All but the last function run in a signal handler, so they use no stdio and no heap. */
#include "mapped_files.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "sbm/text.h"

enum { LINE_BYTES = PATH_MAX + 128 };

static const char *program_name;

static bool read_line(int descriptor, char *line)
{
    size_t length = 0;
    for (char next = 0; read(descriptor, &next, 1) == 1;) {
        if (next == '\n') {
            line[length] = '\0';
            return true;
        }
        if (length + 1 < LINE_BYTES)
            line[length++] = next;
    }
    return false;
}

/* Also passes the character that ends the number. */
static uintptr_t take_hexadecimal(const char **text)
{
    uintptr_t number = 0;
    for (const char *end = *text + strspn(*text, "0123456789abcdef"); *text < end; ++*text)
        number = 16 * number + (uintptr_t)(**text <= '9' ? **text - '0' : **text - 'a' + 10);
    ++*text;
    return number;
}

/* Each line of the list is START-END, some fields without a slash, and the path if there is one. */
static const char *file_at(uintptr_t address, char *line)
{
    const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    while (maps >= 0 && read_line(maps, line)) {
        const char *rest = line;
        const uintptr_t start = take_hexadecimal(&rest);
        if (start <= address && address < take_hexadecimal(&rest) && strchr(rest, '/'))
            return strchr(rest, '/');
    }
    return "a mapped file";
}

static void on_bus_error(int number, siginfo_t *facts, void *context)
{
    (void)context;
    if (facts->si_code != BUS_ADRERR) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
        return;
    }
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&taken))
        pause(); /* another thread is about to end the process */
    static char line[LINE_BYTES], shown[LINE_BYTES], message[2 * LINE_BYTES];
    const char *file = file_at((uintptr_t)facts->si_addr, line);
    char *end = stpcpy(message, isatty(STDERR_FILENO) ? "\n" : ""); /* past the progress line */
    end = stpcpy(stpcpy(end, program_name), ": ");
    end = stpcpy(end, sbm_printable(shown, sizeof shown, file, strlen(file)));
    end = stpcpy(end, " was cut short, or its disk failed, while this run was reading it; restore "
                      "it and run again (a fit goes on from its last checkpoint with --resume)\n");
    (void)!write(STDERR_FILENO, message, (size_t)(end - message));
    _exit(CLI_FAILED);
}

void cli_report_lost_mappings(const char *program)
{
    program_name = program;
    const struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    (void)sigaction(SIGBUS, &action, NULL);
}
