sources += files('reader.c', 'edge_list.c', 'adjacency.c', 'matrix_market.c', 'metis.c')
