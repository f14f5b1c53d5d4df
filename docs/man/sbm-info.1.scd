sbm-info(1)

# NAME

sbm-info - describe, list or verify a store

# SYNOPSIS

*sbm-info* [_options_] [*--json* | *--edges* | *--verify*] _STORE_

# DESCRIPTION

Prints the counts of a store that *sbm-ingest*(1) wrote. For that it checks the
manifest, the index and the size of every file, but reads no edges, except to
recognise a bipartite store of format 1.

# OPTIONS

*--json*
	Print the counts as a JSON object, with the keys below.

*--edges*
	Print each edge once, as two original ids and any weight, with tabs between
	them, in the node order of *sbm-store*(5). An id that would be misread is put in CSV-style
	quotes. Nodes without edges do not appear. The store is verified first, so a
	damaged one prints nothing.

*--verify*
	Check every checksum and record, and name the first damaged file.

*--memory* _SIZE_
	The cap on resident memory. If it cannot hold the ids, *--edges* sorts the
	edges on disk, in 20 bytes and one id for each. The output is the same.

*--temp* _DIR_
	Where that sort goes. The default is *TMPDIR*, or else /var/tmp.

*--threads* _N_
	Accepted as by the other programs. One thread does the work.

*-q*, *--quiet*
	Print no progress, and nothing after a successful *--verify*.

*-h*, *--help*, *-V*, *--version*
	Show the options, or the version.

# JSON KEYS

*nodes*, *edges*, *directed*
	The graph. Edges are distinct and without loops; an undirected one counts once.

*bipartite*, *left_nodes*, *right_nodes*
	Whether the graph has two sides, which *sbm-fit*(1) keeps apart, and only if
	so their sizes.

*weighted*, *weights_left_out*
	Whether the store has weights, and whether the input had some, or a column
	that may have been, that were not kept.

*self_loops*, *duplicates*
	The pairs in the input that were dropped as loops, and that repeated an
	earlier edge. With *edges*, they add up to all the pairs that were read.

*max_degree*
	The largest degree, out and in together.

*shards*, *bytes*, *version*
	The number of shards, the size of all files, and the format's version.

*identity*
	A hash of the stored ids and edges, the same for every store of that graph,
	on whichever machine it was made.

# EXIT STATUS

0 when done, 1 if the store is damaged or after another failure, 2 for wrong usage.

# EXAMPLES

```
sbm-info friends.sbm
sbm-info --edges friends.sbm | head
```

# SEE ALSO

*sbm*(7), *sbm-ingest*(1), *sbm-store*(5)
