sbm-store(5)

# NAME

sbm-store - the format of a stored graph

# DESCRIPTION

A store is a directory that *sbm-ingest*(1) writes once. Readers take no locks and
write nothing, so it may be read-only, copied, or shared by many fits. This page
describes format version 2. A release opens every earlier version, and refuses one
newer than its own. Version 1 lacks *left_nodes* and *weights*.

Integers are unsigned, and little-endian unless stated. Checksums are 64-bit XXH3
with no seed. The shards are files of LMDB 0.9 for a 64-bit, little-endian machine.
They are written with pages of 4 KiB on every machine, and read with any.

# NODE ORDER

Nodes are numbered from 0 in the order of their ids. Plain numbers (digits only,
without a leading zero, of any length) come first, by value. All other ids follow
in the order of their bytes.

# FILES

## manifest.json

Any change to this file, even to its white space, counts as damage.

*format*, *version*
	"sbm-store" and 2.

*nodes*, *edges*, *max_degree*, *self_loops*, *duplicates*, *shards*
	As in *sbm-info*(1).

*directed*
	0 or 1.

*left_nodes*
	The nodes whose ids start with *left:*, if all the others start with *right:*
	and every edge joins one of each, from the left if it has a direction.
	Otherwise 0. For version 1, it is worked out when the store is opened.

*weights*
	0 for none, 1 if the input's were left out, 2 if all are whole numbers from 1
	to 2,147,483,647, 3 if all are positive, and otherwise 4.

*index_xxh3*, *names_bytes*, *names_xxh3*
	The checksum of the index, and the size and checksum of the names.

*xxh3*
	The checksum of the lines above its own.

## names

The ids in node order, each after its length. A length below 255 is one byte; any
other is the byte 255 and then four bytes.

## index

32 bytes for each shard:

[[ *Bytes*
:[ *Field*
|  4
:  The node of its first record
|  4
:  That record's first entry within the node's list
|  4
:  Its number of records
|  4
:  Its size in bytes
|  8
:  The list entries in all earlier shards
|  8
:  Its checksum

## shard-000000.mdb, ...

Each is an LMDB environment in one file, without a lock file, followed by 64 zero
bytes, and at most 2 MiB in all. The records are in the unnamed database.

A node's list is its sorted neighbours, or in a directed graph its sorted
out-neighbours and then its sorted in-neighbours. So every edge is in two lists.
Entries have a fixed width: the bits of the last node's number, rounded up to 28 or
32 if above 26. Entry _i_ of a record starts at bit _i_ × width, counting from the
least significant bit of the first byte.

Every node has a record, even if its list is empty. For a list of up to 16,384
entries, the key is the node, in 4 bytes, big-endian. The value is the degree in 2
bytes (the out-degree and then the in-degree, if directed), and then the entries.

A longer list is cut into records of 16,384 entries, and one of the rest, which may
lie in several shards. The key is the node and the record's first entry, each in 4
bytes, big-endian. The value is the node's out-degree and in-degree (its degree and
0, if undirected), each in 4 bytes, and then the entries.

If *weights* is 2 or more, a record that has entries goes on, from the next whole
byte, with a byte that gives a width, and a weight for each entry. At width 64 they
are doubles. Otherwise each is a count less 1, packed as the entries are.

# SEE ALSO

*sbm*(7), *sbm-ingest*(1), *sbm-info*(1)
