sources += files('counting.c', 'degree_classes.c', 'length.c', 'length_merge.c', 'likelihood.c', 'mixture.c', 'partition.c')
