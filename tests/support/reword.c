/* Prints each line of its input as the library would word it for a caller who has no flags. */
#include <stdio.h>
#include <string.h>

#include "base/wording.h"

int main(void)
{
    const sbm_runtime runtime = {.wording = SBM_WORDING_PYTHON};
    for (char line[sizeof((sbm_error *)0)->message]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        sbm_reword(&runtime, line, sizeof line);
        puts(line);
    }
    return 0;
}
