sbm-predict(1)

# NAME

sbm-predict - give the probability of an edge between pairs of nodes

# SYNOPSIS

*sbm-predict* [_options_] _DIR_ [_PAIRS_]

# DESCRIPTION

_DIR_ is the directory that *sbm-fit*(1) wrote; only its *model.bin* is read, so
the store is not needed. _PAIRS_ is a table of two ids to a row, compressed or
not, in any dialect of *sbm-input*(5). Without it, or with *-*, the pairs come
from standard input. Ids are those of *memberships.tsv*: a bipartite graph's have
their *left:* or *right:*.

The output is tab-separated, with the header *source*, *target*, *probability*
and one row for each pair, in the order given. Probabilities have 9 significant
digits.

A pair's probability is the mean, over both nodes' memberships, of the
probability for their two blocks. That is φ under the Bernoulli model, and
1 − exp(−d d' ω) under the degree-corrected one, with the source's out-degree
and the target's in-degree if the graph is directed. It does not look at whether
the pair is an edge. A node with itself gets 0.

A flat fit, and a nested one of a few large blocks, keep the matrix of rates in
_fit.json_. Over all pairs, such a Bernoulli fit's probabilities add up to the
number of edges. A degree-corrected fit's add up to somewhat less, since its
Poisson means do.

Any other nested fit keeps its hierarchy. Most pairs of its blocks have no edge
or one, so each pair's rate is shrunk to that of their parents, from the top
down:

	rate = (E + 2) / (D + 2 / the parents' rate)

E counts the edges between the two blocks' members, and D their pairs, each
weighted by its two degrees under degree correction. The whole graph has E / D.
So a pair of blocks without an edge still gets a probability above 0.

# OPTIONS

*--allow-unknown*
	Give *NA* for a pair with an id that the fit lacks. Otherwise that is an
	error, which names the first five such ids and their lines. In a long table,
	earlier rows may have been printed by then.

*--columns* _A_,_B_
	The columns of the source and the target, by name or counting from 1.

*--separator*, *--header*, *--no-header*, *--comments*, *--no-comments*, *--skip-missing*, *--literal-ids*
	Settle how the table is read: see *sbm-input*(5).

*--memory* _SIZE_
	The cap on resident memory. For a matrix of rates, it must hold 8 bytes for
	each pair of blocks; a hierarchy of any size needs no more than the least
	cap. Ids are looked up in batches as large as the rest allows, and the
	fit's nodes are read once for each batch.

*--temp* _DIR_
	For what does not fit under the cap. The default is *TMPDIR*, or /var/tmp.

*--threads* _N_
	Use at most this many.

*-q*, *--quiet*
	Print no progress and no summary.

*-h*, *--help*, *-V*, *--version*
	Show the options, or the version.

# EXIT STATUS

0 when done, 1 after a failure, 2 for wrong usage.

# EXAMPLES

```
echo 17 42 | sbm-predict fit
sbm-predict fit pairs.csv > probabilities.tsv
```

# SEE ALSO

*sbm*(7), *sbm-fit*(1), *sbm-input*(5), *sbm-sim*(1)
