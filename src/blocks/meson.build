sources += files('degree_classes.c', 'links.c', 'partition.c', 'tree.c')
