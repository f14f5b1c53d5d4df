/* Ingests an edge list, fits it, and prints its levels and each node's block.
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

static sbm_status print_blocks(sbm_fit *fit, sbm_error *error)
{
    const sbm_fit_summary *summary = sbm_fit_summarise(fit);
    for (unsigned level = summary->levels; level-- > 0;)
        for (uint32_t number = 0; number < summary->level[level].blocks; number++) {
            sbm_block_summary block;
            const sbm_status status = sbm_fit_blocks(fit, level, number, 1, &block, error);
            if (status != SBM_OK)
                return status;
            printf("level %u: block %u has %u nodes\n", level, number, block.members);
        }
    return SBM_OK;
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
    sbm_fit_options options = sbm_fit_defaults();
    options.nested = true;

    sbm_error error;
    sbm_fit *fit = NULL;
    sbm_status status = sbm_ingest(&edges, 1, store, NULL, &runtime, NULL, &error);
    if (status == SBM_OK)
        status = sbm_fit_store(store, directory, &options, &runtime, &fit, &error);
    if (status == SBM_OK)
        status = print_blocks(fit, &error);
    if (status == SBM_OK)
        status = sbm_fit_visit(fit, print_node, stdout, &error);
    sbm_fit_close(fit);

    if (status != SBM_OK) {
        char shown[sizeof error.message];
        sbm_printable(shown, sizeof shown, error.message, strlen(error.message));
        fprintf(stderr, "%s\n", shown);
        return 1;
    }
    return 0;
}
