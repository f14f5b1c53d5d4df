/* A store's shards are mapped. Reading a part that another program has cut off, or that the disk
 * cannot deliver, raises SIGBUS, which the library leaves to its caller. */
#ifndef SBM_TOOLS_MAPPED_FILES_H
#define SBM_TOOLS_MAPPED_FILES_H

/* From now on, that ends the process with a message that names the file. */
void cli_report_lost_mappings(const char *program);

#endif
