sources += files('blocks.c', 'cells.c', 'listing.c', 'marks.c', 'nodes.c', 'packed.c')
