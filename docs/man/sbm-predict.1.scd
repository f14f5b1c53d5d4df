sbm-predict(1)

# NAME

sbm-predict - give the probability of an edge between pairs of nodes

# SYNOPSIS

*sbm-predict* [_options_] _DIR_ [_PAIRS_]

# DESCRIPTION

_DIR_ is the directory that *sbm-fit*(1) wrote; only its *model.bin* is read, so
the store is not needed. _PAIRS_ is a table of two ids to a row, compressed or
not, in any dialect of *sbm-input*(5). Without it, or with *-*, the pairs come
from standard input. Ids are those of *memberships.tsv*. In a bipartite graph, an
id without *left:* or *right:* is left in the first column and right in the
second, and a pair within a side gets 0.

The output is tab-separated, with the header *source*, *target*, *probability*
and one row for each pair, in the order given. Probabilities have 9 significant
digits.

A pair's probability is the mean, over both nodes' memberships, of the
probability for their two blocks _u_ and _v_:

	odds = θ[i] θ[j] ω[u][v], and probability = odds / (1 + odds)

It does not look at whether the pair is an edge. A node with itself gets 0. The
parameters are fitted so that each node's probabilities add up to its degree,
out and in if the graph is directed; under the Bernoulli model, to its block's
mean. *sbm-export*(1) prints them, with *--thetas* and *--omegas*.

Where the fit keeps a matrix, as every flat one does, each pair of blocks also
expects its own edges, and a Bernoulli probability is simply *connectivity* in
_fit.json_. In a hierarchy most pairs of blocks have no edge or one, so each ω
is shrunk to that of the parents, and no pair of blocks is ruled out.

A fit of weights adds the column *expected_weight*: the weight that the edge would
have, if there were one. It is the mean weight between the two blocks, or between
their lowest ancestors that have edges, averaged over the memberships by how likely
each makes the edge. It is *NA* where there can be no edge.

A degree-corrected fit of release 0.1 keeps its 1 − exp(−d d' *connectivity*),
which is too low among hubs.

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
	The cap on resident memory. The least cap does for any fit, and a matrix of
	rates is fastest with 16 bytes for each pair of blocks.
	The rest holds the ids that were asked about. The fit's nodes are read once
	for each batch of pairs that brings new ones.

*--temp* _DIR_
	For what does not fit under the cap. The default is *TMPDIR*, or /var/tmp.

*--threads* _N_
	With two or more, one reads the pairs while another answers them.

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

*sbm*(7), *sbm-export*(1), *sbm-fit*(1), *sbm-input*(5), *sbm-sim*(1)
