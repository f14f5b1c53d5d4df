sbm-export(1)

# NAME

sbm-export - print the links between a fit's blocks, as a table or as GraphML

# SYNOPSIS

*sbm-export* *--links* [_options_] _DIR_++
*sbm-export* *--graphml* [_options_] _DIR_++
*sbm-export* *--thetas*|*--omegas* [_options_] _DIR_

# DESCRIPTION

_DIR_ is the directory that *sbm-fit*(1) wrote; the store is not needed. Blocks
have the numbers of _memberships.tsv_ and _hierarchy.tsv_. A block's members are
the nodes for which it, or a block within it, is the likeliest.

A link is a pair of blocks, or a block with itself:

*from*, *to*
	The two blocks. In a directed graph, the edges run from the first to the
	second. In an undirected one each pair comes once, with the lower number
	first.

*edges*
	The edges between the two blocks' members, each counted once. Over a level
	they add up to the graph's edges.

*rate*
	*edges* over the pairs of those members, with 12 significant digits. Under
	degree correction, each pair counts as the product of its two degrees: the
	source's out-degree and the target's in-degree, if the graph is directed.
	It is 0 without edges.

*mean_weight*
	Of those edges, or *NA* without any. Only a fit of weights has it. After
	*--holdout* it leaves out the hidden edges.

The rate is the plain estimate, and no probability: see *--omegas*. It differs
from *connectivity* in _fit.json_ only where memberships are uncertain, since
that spreads each node over its blocks, and after *--holdout*, since the links
include the hidden edges.

The links come in the order in which the fit keeps them, not by number.

## Fits without counts

Release 0.1 saved the rates and the memberships, but no counts, and they cannot
be worked out. For such a fit, and any other with a matrix of rates that lacks
_links.bin_, *edges* is the expected number: each edge is spread over the pairs
of blocks by its ends' memberships. It may have a fraction, and is the count if
every membership is certain. *rate* is then *connectivity*. The summary says so.
To get counts, fit the store again with *--init* _DIR_.

# OPTIONS

*--links*
	Print a tab-separated table with the header *from*, *to*, *edges*, *rate*.
	It has a row for each pair of blocks with edges, and one for each block with
	itself, even if that has none.

*--graphml*
	Print a GraphML graph. Each block is a node, in order, whose id is its
	number and whose *size* is its members. Each link with edges is an edge, or
	a loop, with *edges*, *rate* and any *mean_weight*. *weight* repeats *edges*, since Gephi and
	igraph look for that name. After *--attributes*, a node also has the texts
	of _descriptions.tsv_: its *description*, and *best_connected* if the nodes
	have names.

*--thetas*
	Print each node's θ in the law of *sbm-predict*(1): *node* and *theta*, or in
	a directed graph *node*, *theta_out* and *theta_in*.

*--omegas*
	Print that law's ω: *level*, *from*, *to*, *omega*. Two blocks take their row
	at level 0, or else that of their ancestors at the lowest level that has one.
	The single group on top is block 0 of the level after the last. A fit of
	release 0.1, and a Bernoulli one with a matrix, have neither θ nor ω.

*--level* _L_
	The level of the blocks. The default is 0, the finest.

*--memory* _SIZE_
	The cap on resident memory. The links are streamed, so the least cap does
	for a fit of any size. It is fastest with 52 bytes for each block.

*--temp* _DIR_
	For what does not fit under the cap. The default is *TMPDIR*, or /var/tmp.

*--threads* _N_
	Use at most this many.

*-q*, *--quiet*
	Print no progress and no summary.

*-h*, *--help*, *-V*, *--version*
	Show the options, or the version.

# EXIT STATUS

0 when done. 1 after a failure, which includes a level that the fit lacks. 2 for
wrong usage.

# EXAMPLES

The ten pairs of different blocks with the most edges:

```
sbm-export --links fit | awk 'NR > 1 && $1 != $2' | sort -k3,3nr | head
```

A coarse level, to draw:

```
sbm-export --graphml --level 2 fit > blocks.graphml
```

# SEE ALSO

*sbm*(7), *sbm-fit*(1), *sbm-fit*(5), *sbm-predict*(1)
