sbm-input(5)

# NAME

sbm-input - the text formats that the sbm programs read

# DESCRIPTION

An input's compression, format, dialect and columns are found from its content,
and the summary of *sbm-ingest*(1) says what was found. Where two readings are
plausible and differ, the program stops at that line and names the option that
settles it. Several inputs make one graph, each in its own dialect.

gzip, zstd, xz and bzip2 are known by their first bytes, with any number of
members. Truncated or corrupt data is an error, and so are zeros between members
(except in xz) and a bgzip file without its end marker. The summary says when
damage cannot be ruled out: there is no checksum, no last line end, or zeros follow
the data.

Text is taken as bytes, or as
UTF-16 after that byte-order mark. Lines end in LF, CRLF or CR.

# EDGE LISTS

The dialect is found from the first 256 rows.

*Separator* (*--separator*)
	The one that gives most rows two numbers, or under which the header has known
	names; or else a tab, semicolon, pipe or comma that most rows have; or else
	runs of spaces and tabs. Two colons separate numbers, known names, or rows
	with no other separator. Spaces and no-break spaces around a field are dropped.

*Quotes*
	A field in double quotes may hold separators, line ends, and quotes that are
	doubled or follow a backslash.

*Comments* (*--comments*, *--no-comments*)
	Empty rows are skipped, and so are lines that start with # or %. Among ids
	that are words, a line such as "#go ann" that has the fields of a row stops
	the program.

*Header* (*--header*, *--no-header*)
	A row of known names, or of words over columns of numbers. Names that could
	be ids, such as node1, are data if ids like them follow. Known names may
	also stand in the last comment above the data. Rows above the header are
	titles. A header that comes again, as in parts joined with *cat*(1), is
	skipped, and one with other known names starts a new part.

	An input that has only a header gives it to the inputs after it that have
	none. A first row of unknown words, of 0,1, or of what may be the graph's
	size stops the program if its ids never come again, while those of the other
	rows do.

*Columns* (*--columns*)
	The first known pair of names: source and target or destination; src and
	dst; :START_ID and :END_ID; node1 and node2 or the like; from and to; sender
	and receiver; follower and followee; citing and cited; ego and alter; u and
	v. Case, punctuation and nouns such as id, node and user do not matter. With
	no such pair, the first two columns that are not named as a weight or a time,
	and are no unnamed row index. Other columns are ignored.

	Where neither names nor the option chose among three or more columns, the
	program stops and lists them if the first holds dates or counts the rows; or if,
	over the whole input, one of the two determines the other and they share few
	ids, so that the graph would be only pairs or stars. It also stops at a table
	of nodes, such as Id,Label.

*Weights* (*--weights*)
	A column named weight, wt, count, strength, freq or value has them, or
	networkx's {'weight': 1}. See WEIGHTS.

*Ragged rows* (*--format*)
	Rows with varying numbers of ids may be adjacency lists, or hold a separator
	that should have been quoted. They stop the program unless *--format* is
	given. So do fields that hold lists of numbers, and networkx's attributes
	anywhere but after two ids.

# IDS

An id is text, and comes back in the results byte for byte: 007 is not 7. It may
hold any byte but NUL. There are three exceptions, which *--literal-ids* turns
off. So do quotes around the id, unless the table quotes its integers too.

- In a column of numbers without fractions, 2.0 and 1e+05 are the integers 2 and
  100000.
- A number that may have been rounded (1.00005E+14, 1.23457e+06, a float from
  2^53 up) is refused. So is 1,200 or 1.200 among plain integers, and so are
  edges whose long integers all have only zeros after the 15th digit.
- A missing value stops the program, unless *--skip-missing* skips its row. That
  is an empty field, NA, N/A, <NA>, NULL, null, \\N, NaN, nan or a spreadsheet's
  error such as #N/A; and among numbers, any of those words, None or Inf, in any
  case.

The tables that the programs write put an id in quotes wherever it would not
read back as itself.

# DIRECTION AND ID SPACES

A graph is undirected unless the input declares otherwise: by SNAP's comment
"# Directed graph", KONECT's "% asym", a Type column that says Directed, a square
matrix that is not marked symmetric, or the means of GraphML, GEXF, GML and Pajek.
Any other comment that says "directed" stops the program. A graph that is declared directed but returns every edge
is undirected. *--directed* and *--undirected* overrule all of this. A part that
declares nothing follows the parts before it.

Sources and targets are two id spaces, with the prefixes left: and right:, in
KONECT's "% bip", in a rectangular matrix, in a two-mode Pajek network, where
Neo4j's header names two id groups, and with *--bipartite*. Headers that name
different groups cannot be read together.

# OTHER FORMATS

*--format matrix-market*, a %%MatrixMarket banner, or the suffix .mtx
	Coordinate or array, with any kind of value. A zero is no edge, and every
	declared node counts. The entries must be as many as declared. With
	*--directed*, an entry of a symmetric matrix is two edges.

*--format metis*, or the suffix .graph or .metis
	Line _i_ after the header lists the neighbours of node _i_, so a blank line
	is an isolated node. The nodes' sizes and weights are ignored. The edges must be as
	many as declared.

*--format adjacency*, or the suffix .adjlist or .adj
	A node and then its neighbours, as in "1 2 3", "1:2,3" or "Ann Lee,Bob Ray".

*--format konect*, or its banner
	An edge list whose rows may be ragged. A dynamic network, whose rows also
	remove edges, stops the program.

*--format matrix*
	Delimited text with a row for each source and a column for each target. It
	is found unaided if its rows are named as its columns are, if it has only 0s
	and 1s, or if it is square with zeros down the diagonal. A zero, FALSE or an
	empty cell is no edge; NA off the diagonal needs *--skip-missing*. Names are
	taken as written, and without any the nodes are numbered from 1. Rows with
	other names than the columns are a second id space. That needs *--bipartite*
	if they are as many as the columns, and so does any other matrix that is not
	square.

Graphviz, DIMACS, JSON, workbooks and archives are refused by name, with a remedy.

# GRAPH FILES

GraphML, GEXF, GML and Pajek are known by how they start, by the suffixes .graphml,
.gexf, .gml and .paj, or by *--format*. A file holds one graph, and every declared
node counts. Its nodes and edges wait in temporary files, so any size fits the cap.

Nodes are named by their labels if all have one and no two are alike, and otherwise,
or with *--literal-ids*, by their ids. The summary says which. If any edge is
directed so is the graph, and its undirected edges go both ways.

*graphml*
	The label is the attribute name, or else label. The weight is the one named
	as in an edge list, with its default. Nested graphs are part of the outer
	one. Hyperedges are refused.

*gexf*
	The label and the weight are the XML attributes of those names. *--weights*
	also reads an attvalue, by its attribute's title or id. A mutual edge is
	undirected. Times are ignored.

*gml*
	The label is the key label, or else name, and the weight is named as in an
	edge list. Entities such as &amp; and &#233; become UTF-8.

*pajek*
	The sections Vertices, Arcs, Edges, Arcslist, Edgeslist and Matrix. All
	relations make one graph. A two-mode network is undirected. A project's
	partitions and vectors are skipped.

XML may be in UTF-8, UTF-16 or ISO-8859-1. No external entity is read, and a
DOCTYPE with declarations of its own is refused.

# WEIGHTS

A zero is no edge, though its nodes are kept. Otherwise weights are left out unless
*--weights* is given, and the store records that they were. It does so too for an
unnamed column of numbers after the ids, unless they are all 1 or look like times.

*--weights weight* takes a column or attribute with one of the usual names, a third
column without a header, or the values of a matrix, METIS or Pajek file. In GEXF
and Pajek an edge without one has weight 1. Complex and skew-symmetric matrices are
refused.

A weight is a finite number such as 12, -0.5, 1e5 or 0,25, and is kept as a double.
One that is missing or unreadable stops the run, as does 1,250 where other weights
have no comma and none shows the comma to be a decimal one. So does 1.250 near
the top of an edge list, if all the points there could part thousands, and other
weights have a decimal comma or are whole though some such weight ends in 0.

The weights of an edge's repeats add up. The sum is exact and rounded once, so the
order of the lines cannot change it. A sum of zero is no edge, and an infinite one
is refused.

In an undirected graph _a b_ and _b a_ are repeats. But if every pair of the input
comes both ways round with the same weight, as in a symmetric matrix, the two
count once, and the summary says so. *--weights count* always counts both. An input
that is declared directed stays so unless each edge is returned with its own weight.

# OTHER TABLES

The rules for edge lists also read the pairs of *sbm-predict*(1), the list of
*--nodes*, and the tables of nodes and classes that *sbm-compare*(1) and
*sbm-fit --init* take. In a bipartite graph, these
tables give each id with its prefix.

The node is in the column named node, id or the like; or else label, beside a named
class; or else the first. A table for *--nodes* must share an id with the edges.

The class may be a word. It is in the column named block, community, cluster, class,
group or the like. Without such a name, it is in the only other column that can
hold classes: not an empty one, one of fractions, or a label or name that differs
from row to row. If there are several candidates, or none, the program stops and
lists the columns for *--columns*.

# LIMITS

An id may have 32,768 bytes, with its prefix, and a row 1,048,576. Adjacency and
METIS lines may have any length. The ids must be in the first 1,023 columns, and
known names in the first 256. A header may declare up to 2,147,483,647 nodes and
10^12 edges.

XML elements and GML lists may be nested 256 deep; Pajek files and matrices have no
nesting. A GML value may have 1,048,576 bytes. The XML parser may hold 4M, which is
enough for a tag of 500,000 bytes. GraphML may have 64 keys for labels and weights.

A decompressor's window counts against *--memory*, and must leave 22M of it.
The smallest cap holds those of gzip, bzip2, zstd up to -19 and xz up to -6. For
a larger window, the message names a cap that will do.

# SEE ALSO

*sbm*(7), *sbm-ingest*(1), *sbm-store*(5)
