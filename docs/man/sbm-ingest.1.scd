sbm-ingest(1)

# NAME

sbm-ingest - read a graph into a store

# SYNOPSIS

*sbm-ingest* [_options_] *-o* _STORE_ _INPUT_...

# DESCRIPTION

Reads the inputs as one graph, and writes the directory _STORE_ for
*sbm-fit*(1). An input of *-* is standard input. The compression, format,
separator and header are found from the content, by the rules in *sbm-input*(5),
and the closing summary says what was found.

Repeated edges are merged. Self-loops are dropped, but their nodes are kept. Both
are counted. An id is text, and comes back in the results as it was written.

The store is the same, byte for byte, for any order of the lines, any *--threads*
and any *--memory*. It appears whole or not at all.

# THE GRAPH

*--directed*, *--undirected*
	Whether _a b_ and _b a_ are different edges. Without either option, the
	graph is directed if the input says so and some edge is not returned.

*--bipartite*
	Sources and targets are two id spaces, with the prefixes *left:* and
	*right:*. The store records the two sides, and *sbm-fit*(1) keeps them apart.

*--weights* _COLUMN_, *--weights count*
	Keep each edge's weight, from the column or attribute of that name, or that
	column counting from 1. *weight* also stands for a format's own weights, such
	as a matrix's values. With *count*, the weight is the number of rows that
	name the edge. Repeats add up: see WEIGHTS in *sbm-input*(5).

*--nodes* _FILE_
	Also add the nodes that this table lists, with or without edges. At least
	one must be among those of the inputs.

*--format* _NAME_
	*edges*, *adjacency*, *matrix*, *matrix-market*, *metis*, *konect*,
	*graphml*, *gexf*, *gml* or *pajek*.

# READING

These settle what is otherwise found from the input.

*--columns* _A_,_B_
	The source and the target, by name or counting from 1.

*--separator* _NAME_
	*space*, *tab*, *comma*, *semicolon*, *pipe*, *::* or a punctuation mark.

*--header*, *--no-header*
	Whether the first row names the columns.

*--comments*, *--no-comments*
	Whether a line that starts with # or % is a comment.

*--skip-missing*
	Skip rows with a missing id or weight, such as NA, rather than stop.

*--literal-ids*
	Take NA, 2.0 and 1E+14 as ids, just as they are written. In GraphML, GEXF,
	GML and Pajek, name the nodes by their ids and not by their labels.

# OTHER OPTIONS

*-o*, *--output* _STORE_
	The directory to write. It may exist if it is empty, but cannot be the
	current directory or a mount point.

*-f*, *--force*
	Replace an earlier store, which stays whole until the new one is finished.
	Other files in its directory are kept. Nothing but a store is ever replaced.

*--memory* _SIZE_
	The cap on resident memory, 32M or more. The default is 1G, or half of what
	the machine or container allows if that is less.

*--threads* _N_
	The default is the usable cores. The sort uses at most 8.

*--temp* _DIR_
	Where the temporaries go; the default is beside the store. They have no
	names, so they vanish however the run ends.

*-q*, *--quiet*
	Print no forecast, progress or summary.

*-h*, *--help*, *-V*, *--version*
	Show the options, or the version.

# MEMORY AND DISK

After about two million edges, the program forecasts the memory and disk for the
whole input, and stops if a disk is clearly too small. It checks again when all is
read, which for a pipe is the first chance. The forecast counts only the text ids
seen so far, and takes every edge to be new.

The temporaries take 8 to 16 bytes for each edge in the input, and up to 8 more on
a file system that cannot punch holes in files, such as NFS 3. Plain numbers cost
a quarter of a byte of memory for each value up to the largest, and may take up to
a quarter of the cap. Other ids, larger or very sparse numbers, and all the ids
of a bipartite graph go in a table, at about 24 bytes plus their length.

When that table is full it is written out and starts afresh. The result is the
same, but takes about twice as long, and each appearance of an id may then need 7
bytes plus its length on disk.

GraphML, GEXF, GML and Pajek files first go to temporaries of about 8 bytes for each
edge plus its ids, and several times that if labels replace the ids. The forecast
does not count those.

# LIMITS

2,147,483,647 nodes, and 10^12 edges in the input. *sbm-input*(5) has the limits on
lines and ids.

# FILES

_.STORE.sbm-partial_
	Beside the store, while it is being written. It holds the lock that makes a
	second run on the same store fail. If a run is killed, the next one with that
	output clears it. Leave that to it if the store's files are symbolic links,
	since they then lead here.

# EXIT STATUS

0 when done, 1 after a failure, 2 for wrong usage.

# EXAMPLES

```
sbm-ingest -o friends.sbm friends.txt.gz
sbm-ingest --directed --columns follower,followed -o follows.sbm part-*.csv
unzip -p dump.zip edges.csv | sbm-ingest --memory 128M -o dump.sbm -
```

# SEE ALSO

*sbm*(7), *sbm-fit*(1), *sbm-info*(1), *sbm-input*(5), *sbm-store*(5)
