sources += files('blocks.c', 'cells.c', 'listing.c', 'nodes.c', 'packed.c')
