sources += files('degree_classes.c', 'partition.c', 'tree.c')
