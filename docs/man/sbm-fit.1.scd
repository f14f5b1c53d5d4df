sbm-fit(1)

# NAME

sbm-fit - find the blocks of a graph

# SYNOPSIS

*sbm-fit* [_options_] *-o* _DIR_ _STORE_

*sbm-fit* [_options_] *--dry-run* _STORE_

# DESCRIPTION

Fits a stochastic block model to the graph in _STORE_, which *sbm-ingest*(1)
wrote. With no options, it chooses the model, the number of blocks and the
levels above them from the data. Blocks may be communities, roles that never
link to themselves, cores, or stages of a directed flow.

A fit is nested by default: the blocks of each level are grouped into those of
the next, and only the nodes limit their number. Level 0 is the finest. A graph
that supports no grouping gets one level.

_DIR_ gets each node's block in _memberships.tsv_, the levels in
_hierarchy.tsv_, the model in _fit.json_, and a report for a browser in
_report.html_: see *sbm-fit*(5). It appears whole or not at all.

A forecast, the progress and a closing summary go to standard error. The summary
lists the levels from the top down, the largest blocks of the finest level that
has at most 60 (or else of the top one), and any diagnostic that is not met. The
description length chooses the number of blocks, and the summary names any rule
that then changed it.

From the stage "levels" on, the share done and the time left are those of
the whole fit, or of one of its *--runs*. They are revised if another model or
weight law gets rounds too. A flat search cannot tell when it will end, and
counts its passes.

The results depend on the graph, the seed and the options under MODEL and SEARCH
AND ESTIMATOR, and on *--holdout* and *--covariates*. Threads, the memory cap and interruptions do
not change them.

# OUTPUT

*-o*, *--output* _DIR_
	The directory to write.

*--posterior*
	Also write _posterior.tsv_, with every membership that is not 0.

*--holdout* _FRACTION_
	Hide this share of the pairs of nodes from every stage, and report the AUC
	and the log loss on them. The fit is then that of the remaining pairs. It
	needs temporary disk for a copy of the store.

*--enumerate*
	For a tiny graph, also sum over all labellings: the exact likelihood, its
	maximum, and the exact posterior. A larger graph is refused with the limit.

# MODEL

*--flat*
	Fit one level, under the flat prior, of up to 1,024 blocks unless *-k* says
	otherwise. *-k*, *--init* _TABLE_, *--cases*, *--controls*, *--covariates* and
	*--enumerate* imply it.

*-k*, *--blocks* _K_, *-k* _MIN_:_MAX_
	The number of blocks of a flat fit, or its range, from 1 to 4,096 and at
	most the number of nodes. If the search ends at _MAX_, the summary and
	_fit.json_ say so. A fit asked for _K_ blocks has _K_, and names any that is
	no node's likeliest. In a bipartite graph, _K_ counts the blocks of both
	sides, and 1 gives one a side.

*--weight-law* _NAME_
	For a store with weights: *geometric* for counts, *log-normal* for positive
	weights, *normal* for any, or *none* to leave them out. The default, *auto*,
	takes the one with the shortest description among those that the values allow.

*--model* *auto*|*bernoulli*|*degree-corrected*
	Under *bernoulli*, the chance of an edge depends on its two blocks alone.
	*degree-corrected* lets the members of a block differ in degree. The
	default, *auto*, chooses by description length.

*--hard*
	Find the best single partition. Every probability is 1, and no block is
	empty.

# ATTRIBUTES

*--attributes* _FILE_
	A table with a column of ids and up to 1,021 others, in any dialect of
	*sbm-input*(5). It describes the blocks, and alone never changes them. It is
	joined to the store by id, on disk, so it may be of any length. Empty cells,
	*NA* and the like, nodes without a row and rows of other ids are allowed, and
	counted. A table that shares no id with the graph, or repeats one, is refused.

	A column of whole numbers holds codes, as one of words does, and *2.0* is *2*.
	A column with a fraction in it holds measurements. Without a header, the second
	column is called _column 2_, or just _2_ in *--covariates*. A cell is kept up
	to 200 bytes; longer ones are still told apart.

	The fit then tells how closely each level follows each column, by adjusted
	mutual information. It describes each block by the codes that mark it out,
	each with its share of the members, and by the means of its measurements. A
	column called _name_, or a _label_ whose values mostly differ, names the
	members.

*--id-column* _NAME_
	The column of ids, by name or counting from 1. The default is the one named
	_id_, _node_ or the like, or else the first.

*--covariates* _TERM_,...
	Multiply the odds of each edge by a fitted factor for each term, of up to 12.
	*same:*_COLUMN_ is 1 for two nodes with the same value. *distance:*_COLUMN_ is
	the difference of their numbers, and *distance:*_A_*+*_B_ is Euclidean. A term
	with a missing value is 0. The summary gives each as an odds ratio with its
	95% interval, and names any that is constant, collinear, perfectly
	separating, or skewed by a few extreme values. The blocks then describe what the terms leave unexplained.

	The fit is flat, and leaves any weights out. It reads every edge, and draws fresh controls in each pass:
	*--controls* sets their number, and *--controls all* is the exact fit, whose
	time grows as the square of the nodes. It does not go with *--enumerate*, or a
	number for *--cases*.

# SEARCH AND ESTIMATOR

*--effort* _N_
	Search about _N_ times as long, for a better fit. From 1, the default, to
	100.

*--runs* _N_
	Fit _N_ times from different seeds, up to 100, and keep the run with the
	shortest description. The first is the fit without this option. With two or
	more, _memberships.tsv_ gains the column _stability_, and the summary says
	how far the runs agree at each level.

*--init* _TABLE_
	Take the blocks of a _node block_ table, and skip the search. It must give a
	class, which may be a word, to every node of the store and to no other. The
	fit is flat, so there may be 4,096 classes at most.

*--init* _FIT_
	Go on from the directory of an earlier fit, whose graph may since have gained
	and lost nodes and edges. A short search lets blocks appear and vanish; on
	the same graph it is skipped. The fit is flat if the earlier one was. At
	each level, a block that goes on keeps its number. That of a vanished block
	goes to a new one, or else to the last. The summary says what changed.

*--columns* _NODE_,_CLASS_, *--separator*, *--header*, *--no-header*, *--comments*, *--no-comments*, *--skip-missing*, *--literal-ids*
	Settle how the tables of *--init* and *--attributes* are read: see
	*sbm-input*(5). *--columns* is for the first alone.

*--cases* _M_|*all*, *--controls* _M_|*all*
	How many of its edges (cases) and non-edges (controls) each node draws in
	each pass, from 1 to 65,536. If only one is given, the other is *all*. By
	default the samples grow until the passes are exact, and a pass that makes
	the fit worse is undone. Where memberships are then uncertain, belief
	propagation follows. Fixed sizes give the case-control estimator of
	Pandolfi and Bartolucci, which warns if it ends worse than it began, and
	*all* for both is classical variational EM. The reported figures always come
	from the whole graph.

*--seed* _N_
	For the random draws. The default is 1.

# LONG FITS

A fit saves its state in the file _DIR_.checkpoint at intervals, and on SIGINT,
SIGTERM or SIGHUP; if only the outputs are left to write, it finishes instead.
Only you can read the file. It is removed once _DIR_ is in place. While it exists,
a new fit into _DIR_ needs *--resume* or *--force*. Further *--runs* add
_DIR_.checkpoint.2 and so on.

*--dry-run*
	Print the memory, the disk and the time per pass to expect, on standard
	output, and fit nothing.

*--resume*
	Go on from the checkpoint, or start afresh if there is none. A checkpoint of
	another store, of options that change the result, of another release or of a
	build with another search is refused. If the interrupted run needed
	*--force*, so does this one.

*--checkpoint-every* _SECONDS_
	The time between checkpoints. The default is 120.

# OTHER OPTIONS

*--memory* _SIZE_
	The cap on peak resident memory, such as 64M or 2G, and at least 32M. The
	default is 1G, or half of what the machine or container allows if that is
	less. A *-k* whose tables might not fit is refused before the work, and by
	*--dry-run*.

*--threads* _N_
	Use at most this many. The default is the usable cores.

*--temp* _DIR_
	For what does not fit under the cap. The default is beside the output.

*-f*, *--force*
	Replace a fit, and discard a checkpoint, that *sbm-fit* wrote earlier. Your
	own files in _DIR_ are kept.

*-q*, *--quiet*
	Print no forecast, progress or summary.

*-h*, *--help*, *-V*, *--version*
	Show the options, or the version.

# SEVERAL MACHINES

Under Open MPI's *mpirun*, or *srun --mpi=pmix*, the ranks share the passes over
a graph with more than 524,288 nodes or 3,145,728 edges; each fits a smaller one
alone. The result is the same as on one machine. Every rank needs _STORE_, and
rank 0 prints and writes. *--memory*, which then includes MPI's own, and
*--threads* apply to each rank. A checkpoint resumes under any number of ranks.

Several processes that cannot work together, as in a build without MPI, refuse
to start. To have each make a fit of its own, set *OMPI_COMM_WORLD_SIZE* to 1.

# EXIT STATUS

0 when done, 1 after a failure or an interruption, 2 for wrong usage. A
diagnostic that is not met is no failure.

# BIPARTITE GRAPHS

If the store has two sides (see *sbm-info*(1)), no block of any level mixes them,
and only pairs across them count: in the likelihood, the controls, *--holdout*
and *--enumerate*. The fit is undirected. A class of *--init* with nodes on both
sides becomes two blocks.

# EXAMPLES

Choose the blocks, their levels and the model from the data:

```
sbm-fit -o fit friends.sbm
```

Fit 2 to 20 Bernoulli blocks, and score them on a tenth of the pairs:

```
sbm-fit -k 2:20 --model bernoulli --holdout 0.1 -o checked friends.sbm
```

Make a table of each node's block at level 2 (column 3 of _hierarchy.tsv_), and
start a flat fit from it:

```
awk -F'\\t' -v OFS='\\t' 'NR == FNR { up[$1] = $3; next } { print $1, up[$2] }' \\
    fit/hierarchy.tsv fit/memberships.tsv > level2.tsv
sbm-fit --init level2.tsv -o coarse friends.sbm
```

Run a job that may be stopped, and started again with the same line:

```
sbm-fit --resume --memory 512M -o long friends.sbm
```

# SEE ALSO

*sbm*(7), *sbm-fit*(5), *sbm-compare*(1), *sbm-ingest*(1), *sbm-predict*(1),
*sbm-sim*(1)
