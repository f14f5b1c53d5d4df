sbm(7)

# NAME

sbm - fit stochastic block models to graphs larger than memory

# SYNOPSIS

*sbm-ingest* -o _STORE_ _INPUT_...++
*sbm-fit* -o _DIR_ _STORE_

# DESCRIPTION

A stochastic block model sorts the nodes of a graph into blocks, so that the
chance of an edge depends on the blocks at its two ends.

*sbm-ingest*(1)
	Reads edge lists and matrices into a store.

*sbm-info*(1)
	Describes, prints or verifies a store.

*sbm-fit*(1)
	Finds the blocks, and writes tables and a report.

*sbm-compare*(1)
	Compares two fits, or a fit and known classes.

*sbm-predict*(1)
	Gives the edge probability of pairs of nodes.

*sbm-export*(1)
	Prints the links between blocks, as a table or as GraphML.

*sbm-sim*(1)
	Draws a graph with planted blocks, or from a fit.

Results go to files or standard output, and progress to standard error. An
existing output is replaced only under *--force*, and keeps its group, modes and
ACLs: it never becomes more open. *--memory* bounds the peak
resident size of the process. Neither it nor *--threads* changes a result.

# EXIT STATUS

0 when done, 1 on failure, 2 on wrong usage.

# ENVIRONMENT

*SBM_PORTABLE*
	If set, the portable kernels run even where the processor has AVX2. The
	results are the same.
