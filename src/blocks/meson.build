sources += files('degree_classes.c', 'links.c', 'matrix.c', 'partition.c', 'tree.c')
