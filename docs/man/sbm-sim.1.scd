sbm-sim(1)

# NAME

sbm-sim - draw a graph with known blocks

# SYNOPSIS

*sbm-sim* [_options_] *--nodes* _N_ *--blocks* _K_ *--degree* _D_ *-o* _EDGES_

*sbm-sim* [_options_] *--from* _DIR_ *-o* _EDGES_

# DESCRIPTION

Writes a graph without loops or repeated edges, one tab-separated edge per line.
Without *--keep-ids*, its nodes are 0 to _N_ − 1, shuffled, so an id says nothing
about a block or a degree. The first line is a comment that gives the direction, which
*sbm-ingest*(1) follows.

The edges are written as they are drawn. Time is linear in the nodes and the
edges, and in the size of the fit. The same options and seed give the same file.

# A PLANTED GRAPH

*--nodes* _N_
	From 2 to 2,147,483,647.

*--blocks* _K_
	From 1 to 4,096. Their sizes differ by at most one node.

*--degree* _D_
	The mean degree, so _N_ × _D_ / 2 edges are expected. In a directed graph it
	counts outgoing and incoming edges together. If the blocks are too small to
	hold their share of the edges, they become cliques, and a note says so.

*--mixing* _M_
	The share of the edges that ignores the blocks, from 0 to 1; the default is
	0.2. The rest stays inside them. About _M_ × (1 − 1/_K_) of all edges then
	join two different blocks, and at 1 the graph has no structure.

*--hubs*
	Expected degrees follow a Pareto law of shape 1.8 in every block. The
	largest is at most _N_^0.4 times the smallest.

*--directed*
	Draw each ordered pair on its own.

# A GRAPH LIKE A FITTED ONE

*--from* _DIR_
	Take the model from the directory that *sbm-fit*(1) wrote. The store is not
	needed. Each node of the fit gives one new node, whose block is drawn from
	its memberships. Blocks keep their numbers, which are those of level 0;
	nodes get new ids. A bipartite fit gives only edges across its sides, each with
	its left node first.

*--keep-ids*
	Each node keeps its id, its likeliest block and its expected degree, so it
	can be compared with its simulated self. Ids are quoted as in
	_memberships.tsv_, and the rows of *--truth* come by block.

A pair is linked with the probability that *sbm-predict*(1) gives for its two
blocks, so the drawn graph has about the edges and degrees of the fitted one. If
the fit keeps a matrix of rates, a target's θ is rounded to the mean of those
within about 6% of it.

A fit of weights gives each edge one in a third column, drawn from its pair of
blocks' law. Keep them with *sbm-ingest --weights 3*.

# OTHER OPTIONS

*-o*, *--output* _EDGES_
	The edge list to write. *-* is standard output.

*--truth* _FILE_
	Also write a _node block_ table, with a row for every node, even one that
	drew no edge.

*--seed* _N_
	For the random draws. The default is 1.

*--memory* _SIZE_
	The cap on resident memory. A fit's matrix of rates needs 16 bytes for each
	pair of blocks; a hierarchy of any size needs no more than the least cap.
	*--keep-ids* is slow unless the cap also holds 32 bytes for each node, and
	four times the text of the ids.

*--temp* _DIR_
	For what does not fit under the cap. The default is *TMPDIR*, or /var/tmp.

*--threads* _N_
	Accepted as by the other programs. Drawing uses one thread.

*-f*, *--force*
	Replace files that *sbm-sim* wrote earlier.

*-q*, *--quiet*
	Print no progress and no summary.

*-h*, *--help*, *-V*, *--version*
	Show the options, or the version.

# EXIT STATUS

0 when done, 1 after a failure, 2 for wrong usage.

# EXAMPLES

Draw a graph straight into a store, fit it, and compare the fit with the truth:

```
sbm-sim --nodes 10000 --blocks 8 --degree 20 --hubs -o - --truth graph.truth |
    sbm-ingest -o graph.sbm -
sbm-fit -o fit graph.sbm
sbm-compare fit graph.truth
```

# SEE ALSO

*sbm*(7), *sbm-compare*(1), *sbm-fit*(1), *sbm-ingest*(1), *sbm-predict*(1)
