sbm-compare(1)

# NAME

sbm-compare - tell how far two partitions agree

# SYNOPSIS

*sbm-compare* [_options_] _A_ _B_

# DESCRIPTION

_A_ and _B_ are each the directory of a fit, or a table with a row for each node:
its id, and its block or class. Classes may be words. A table may be compressed
or in any dialect of *sbm-input*(5), and one of the two may be *-*, for standard
input. A node with two rows is an error.

The program says on standard error which columns of a table it read. It stops if
several could hold the classes, and lists them for *--columns*.

Nodes are joined by their ids. Those that only one side has are counted, with an
example, and left out of the figures:

*ami*
	Adjusted mutual information: *nmi*, less what shuffled labels would score,
	scaled back to 1 for equal partitions. It is 0 on average for unrelated
	ones, however many classes they have, and can be negative. Prefer it.

*nmi*
	Mutual information over the arithmetic mean of the two entropies. 1 for
	equal partitions, and near 0 for unrelated ones with few classes.

*ari*
	The adjusted Rand index. 1 for equal partitions, and 0 on average for
	unrelated ones.

*accuracy*
	The share of the nodes that agree under the best one-to-one relabelling,
	which the Hungarian method finds exactly. Nodes of a class that is left
	without a partner count as wrong.

The first three are those of scikit-learn's *adjusted_mutual_info_score*,
*normalized_mutual_info_score* and *adjusted_rand_score*.

The cross-table follows, with the classes of _A_ as rows and a star on the cells
of the best relabelling. If _B_ has more than 20 classes, each cell that is not 0
gets a line of its own. A table that would take over 30 lines is cut to its 30
largest cells.

# OPTIONS

*--level* _L_
	Take the blocks of this level, from _hierarchy.tsv_, on each side that is a
	fit's directory. The default is 0, the finest. To keep one of two fits at
	level 0, name its _memberships.tsv_.

*--full*
	Print the whole cross-table.

*--json*
	Print one object, with *ami*, *nmi*, *ari*, *accuracy*, *nodes*, *only_in_a*,
	*only_in_b*, *classes_a*, *classes_b* and *cross_table*. That lists all the
	cells that are not 0, each with the classes *a* and *b* as strings, its
	*nodes*, and whether it is *matched*. In a name, control characters and
	bytes that are not UTF-8 appear as \\xNN.

*--columns* _NODE_,_CLASS_
	The two columns to read, by name or counting from 1. A table that lacks them
	is read as usual if it has only two columns, or starts with node and block.

*--separator*, *--header*, *--no-header*, *--comments*, *--no-comments*, *--skip-missing*, *--literal-ids*
	Settle how a table is read: see *sbm-input*(5). Like *--columns*, they apply
	to both tables, but never to a fit's directory.

*--memory* _SIZE_
	The cap on resident memory. The tables and the cross-table may be of any
	length, but the classes must fit: 32M holds about 120,000 on each side, and
	1G about 4 million.

*--temp* _DIR_
	Where the sort spills. The default is *TMPDIR*, or else /var/tmp.

*--threads* _N_
	Use at most this many.

*-q*, *--quiet*
	Print nothing to standard error but errors.

*-h*, *--help*, *-V*, *--version*
	Show the options, or the version.

# EXIT STATUS

0 when done, however little the two agree. 1 after a failure, which includes
having no node in common. 2 for wrong usage.

# EXAMPLES

```
sbm-compare fit departments.csv
sbm-compare --level 2 fit departments.csv
sbm-compare --columns user,country --json fit users.csv
```

# SEE ALSO

*sbm*(7), *sbm-fit*(1), *sbm-input*(5), *sbm-sim*(1)
