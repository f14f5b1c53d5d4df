sources += files('counting.c', 'length.c', 'length_merge.c', 'likelihood.c', 'mixture.c')
