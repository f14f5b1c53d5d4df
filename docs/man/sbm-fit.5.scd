sbm-fit(5)

# NAME

sbm-fit - the files of a fit

# DESCRIPTION

*sbm-fit*(1) writes a directory of these files. Level 0 has the finest blocks,
and each block of a higher level groups some of the level below. The single
group on top is no level, so a flat fit has one. Each level's blocks count from
0, the one with the most members first, unless *--init* _FIT_ kept their numbers. A block's members are the nodes for
which it, or a block within it, is the likeliest. Where no level is named, it
is 0.

_memberships.tsv_
	The header _node_, _block_, _probability_, then a row for every node, with
	its original id and its likeliest block. The probability takes the other
	nodes' blocks as given. With *--runs*, the column _stability_ follows: the
	share of the other runs that have the node in the match of its block.

_posterior.tsv_
	With *--posterior*: the first three columns, with a row for every membership that
	is not 0, each node's likeliest first.

_hierarchy.tsv_
	The header _block_, _level1_, _level2_ and so on, then a row for each block
	of level 0, in order, with the blocks that it lies in. A flat fit has only
	the first column.

_descriptions.tsv_
	With *--attributes*: the header _level_, _block_, _nodes_, _description_, and
	_best_connected_ if the nodes have names, then a row for each block of each
	level, as in *block_table*. Text stands in double quotes. It gets an
	apostrophe before it if it starts like a formula, or with an apostrophe.

_fit.json_
	The model, its scores and its diagnostics.

_report.html_
	A page for a browser, which needs no other file and no network.

_model.bin_
	What *sbm-predict*(1), *sbm-export*(1) and *sbm-sim*(1) read, so that they
	need no store.

_links.bin_
	In a fit that keeps a matrix of rates, and after *--holdout*: all the edges
	between the blocks' members, for *sbm-export*(1).
	Any other has them in _model.bin_.

# TABLES

Fields are separated by tabs. Ids that are plain numbers come first, by value,
and the others follow in the order of their bytes.

An id keeps its bytes. It stands in double quotes, with any quote doubled, if it
holds a tab, a quote or a line end, or could pass for a comment, a missing value
or a real number. A spreadsheet may take an id such as _=1+1_ for a formula, so
import that column as text.

Probabilities are whole multiples of 1/16384, written exactly. Those of one node
add up to 1.

# FIT.JSON

Logarithms are natural. Reals have up to 15 significant digits, the block table
6 and standard errors 5. A figure that does not exist is *null*. Matrices are
lists of rows, and in a directed graph the row is the source's block.

Only *run* differs between two fits of one graph with the same options.

*format*, *format_version*, *sbm_version*
	"sbm-fit", 1 or 2, and the release that wrote the file. The version is 2
	only in a nested fit of over 1,024 blocks, where the two k×k matrices are
	*null*. Later releases may add keys without changing the format's version.

*nodes*, *edges*, *directed*
	The whole graph, with any edges that *--holdout* hid. The block tables
	count those too, and the other figures leave them out.

*model*, *blocks*, *seed*, *options*
	The model ("bernoulli" or "degree-corrected") and k, and what was asked for.
	If *options* has *nested* true, its *max_blocks* is *null*.

*weight_law*, *weights_left_out*
	"geometric", "log-normal", "normal" or *null*; and whether the input had
	weights that the store or the fit left out. Under a law, the lengths and bounds
	include the weights.

*levels*
	The number of blocks at each level, the finest first.

*bipartite*, *sides*
	Whether the graph has two sides. If so, *sides* has *left* and *right*, each
	with its *nodes*, *blocks* and *levels*; each block in a table has its *side*;
	and *connectivity* is *null* within a side. The two sides on top are no level.

*proportions*, *connectivity*
	The k block shares, and the k×k edge probabilities. Under degree correction
	they are rates: a pair's mean number of edges is the rate times its two
	degrees. An entry that no pair of nodes informs is *null*. These are the
	plain estimates, which *sbm-predict*(1) may shrink.

*standard_errors*
	Its *proportions* and *connectivity* are the standard errors of those
	estimates, with the labels taken as known.

*lower_bound*, *entropy*, *icl*
	The variational bound on the log-likelihood, the entropy of the memberships,
	and Daudin's integrated classification likelihood. That charges for all k²
	rates, so it says little of a nested fit, and the summary and the report
	leave it out above 1,024 blocks.

*description_length*
	That of the partition into likeliest blocks, with all its levels. Less is
	better.

*candidates*
	The best *score* that the search met for each *model* and number of
	*blocks*; less is better. The *criterion* is "description_length", or
	"penalised_bound" where memberships were too uncertain for that: the penalty
	of the *icl* less Bethe's estimate of the log-likelihood. Where the
	two models were compared, the degree-corrected scores are credited with
	the knowledge that no edge repeats, and *description_length* is not.

*rules*
	Each *rule* that overruled the description length: "isolated" gave the nodes
	without edges a block of their own, "degrees" merged blocks
	that differed only in degree, "uncertainty" let the marginal likelihood add
	blocks, "followers" sorted nodes with one edge by their neighbours' blocks,
	and "levels" dropped upper levels that said nothing. Each has
	*blocks_before*, *blocks_after*, the *cost* that it added to the length, in
	nats, and a *statement* in words. The list is empty under *--hard*.

*at_block_limit*
	True if the search ended at the most blocks that it was allowed.

*passes*, *converged*, *trace*
	The passes over the graph in all stages, whether the estimator settled, and
	a row for each of its passes: *pass*, the reservoir sizes *cases* and
	*controls* (a number or "all"), the nodes *changed*, and the *objective*.
	That is the bound in an exact pass, an estimate of it in a sampled one, and
	minus the description length in the exact passes of *--hard*. A fit that
	keeps a hierarchy has one such pass, whose *objective* is *null*, or none
	under *--hard*.

*belief_passes*
	The passes of belief propagation that followed those of the *trace*, or 0 if
	the memberships were sure enough without it. After any, *connectivity* counts
	each edge by the joint memberships of its ends, and *lower_bound* may be below
	the last *objective*.

*block_table*
	For each block: its *members*, their *mean_degree*, their mean probability
	(*certainty*), the share of its edge ends whose edge stays *inside* it, and
	up to three *partners*, each a block and its share of the links. In a
	directed graph, degree and partners are outward, and *mean_in_degree* and
	*in_partners* follow. If there is a level 1, *parent* is its block there.
	Edges are counted between the blocks' members. A fit of weights adds the
	*mean_weight* of the block's edge ends and the *mean_weight_inside* it, which
	are *null* without such edges.

	With *--attributes*, a block has a *description* in words, and its parts as
	*marks*. Each of those has a *column*, a *value* or a *mean*, and the *nodes*
	that have that value or enter that mean. If the nodes have names,
	*best_connected* has up to three. Users' text is cut at 60 bytes, and control
	characters and bytes that are not UTF-8 are shown as \\xNN.

*upper_levels*
	For each *level* from 1 up, its own *block_table*.

*covariates*
	An object for each term of *--covariates*, in order: *term*, *effect* (in log
	odds), *standard_error*, the *sampling_error* that is part of it, *odds_ratio*,
	its 95% *interval*, and *status*. That is _estimated_, or else the errors and
	the interval are null: _constant_, _collinear_ or _skewed_, with an effect of 0, or
	_separating_, with one that is merely large. With any term, *lower_bound*,
	*icl* and *description_length* are those of the model with the covariates, and
	are estimates unless the last pass of the *trace* has all the controls. There
	are then no *candidates* or *rules*.

*attributes*
	With *--attributes*: an object for each column but the id's, under its name.
	It has *ami*, the adjusted mutual information with each level, the finest
	first, over the nodes that have a value; its *kind*, "classes",
	"measurements" or "names"; the distinct *values*, except of measurements;
	and the nodes for which it is *missing*.

*unused_blocks*
	The blocks that are no node's likeliest.

*certainty*
	The *mean* probability of a node's likeliest block, and a *histogram* of it
	in 20 equal bins from 0 to 1, each with its upper end. Each probability takes
	the other nodes' blocks as given.

*runs*
	With *--runs* of 2 or more: their *count*; the index of the *best*, from 0;
	the *fits*, each with its *seed*, *model*, *blocks*, *levels* and
	*description_length*; and for each level, the finest first, the best run's
	mean *agreement* with the others. That has *same_block*, the share of the
	nodes whose two blocks are matched, and *ami*. Blocks are matched one to one,
	the largest overlaps first. *sure_nodes* is the mean stability of the nodes
	with a probability of 0.99 or more, and *histogram* counts the nodes on
	which 0, 1, 2 and so on of the other runs agree.

*changes*
	With *--init* _FIT_: *graph_changed*, *new_nodes*, *lost_nodes* and
	*earlier_edges*. *levels* has an object for each that both fits have: the
	blocks *kept*, *appeared* and *vanished*; how many of the kept were
	*renumbered*, to leave no gap; and the *staying_nodes*, which both fits have
	in the same block.

*diagnostics*
	The *scope* of the theory, and an object for each of *converged*,
	*below_block_limit*, *a1*, *a2*, *a3*, *few_blocks*, *no_empty_block*,
	*distinct_degrees* and *no_symmetry*. Each has a *title*, *holds* (*null*
	if it does not apply) and a *statement*. That is *notable* if the summary
	gives it, and *warns* if it does so as a failure. The evidence is in *zeta*, *gamma*,
	*expected_degrees*, *expected_in_degrees*, *blocks* (the groups that fail)
	and *complete* (false if the search for symmetries was cut short). Where
	*connectivity* is *null*, the checks that need it do not apply, and have no
	evidence.

*holdout*
	With *--holdout*: the *fraction*, *auc*, *log_loss* per hidden pair,
	*hidden_edges*, and the *sampled_zeros* that stand for *hidden_zeros*.

*enumeration*
	With *--enumerate*: the number of *labellings*; at the fit's parameters, the
	exact *log_likelihood*, its *divergence* from the bound and the n×k
	*posterior*, with rows in the order of _memberships.tsv_; and the best
	*maximum* that exact EM found from its *starts*.

*run*
	The *command* that repeats the fit, the *store* and *output* paths,
	*seconds*, *peak_memory* and *memory_cap* in bytes, *threads*, *ranks*,
	*bytes_exchanged* between ranks, the cost of the *stages*, and the
	*trace_seconds* of each estimator pass. Where a graph or a fit was only in
	memory, as in Python and R, its path and the command are null.

# SEE ALSO

*sbm*(7), *sbm-fit*(1), *sbm-compare*(1), *sbm-export*(1), *sbm-predict*(1)
