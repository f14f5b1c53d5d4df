/* Ingests an edge list, fits it, and prints the blocks and each node's place in them.
 *
 *     cc -o fit fit.c $(pkg-config --cflags --libs sbm)
 *     ./fit EDGES STORE DIR
 */
#include <stdio.h>
#include <string.h>

#include <sbm/fit.h>
#include <sbm/ingest.h>
#include <sbm/text.h>

static bool print_node(void *stream, const sbm_visited_node *node)
{
    /* An id may hold any bytes, a terminal's control codes among them. */
    char id[256];
    sbm_printable(id, sizeof id, node->id, node->id_length);
    return fprintf(stream, "%s is in block %u\n", id, node->memberships[0].block) > 0;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("Usage: fit EDGES STORE DIR\n", stderr);
        return 2;
    }
    const char *edges = argv[1], *store = argv[2], *directory = argv[3];

    sbm_runtime runtime = sbm_runtime_defaults();
    runtime.memory = 512 << 20;
    const sbm_fit_options options = sbm_fit_defaults();

    sbm_error error;
    sbm_fit *fit = NULL;
    sbm_status status = sbm_ingest(&edges, 1, store, NULL, &runtime, NULL, &error);
    if (status == SBM_OK)
        status = sbm_fit_store(store, directory, &options, &runtime, &fit, &error);
    if (status == SBM_OK) {
        const sbm_fit_summary *summary = sbm_fit_summarise(fit);
        for (uint32_t block = 0; block < summary->blocks; block++)
            printf("block %u has %u nodes\n", block, summary->block[block].members);
        status = sbm_fit_visit(fit, print_node, stdout, &error);
    }
    sbm_fit_close(fit);

    if (status != SBM_OK) {
        char shown[sizeof error.message];
        sbm_printable(shown, sizeof shown, error.message, strlen(error.message));
        fprintf(stderr, "%s\n", shown);
        return 1;
    }
    return 0;
}
