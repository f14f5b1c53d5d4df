sources += files('counting.c', 'crowding.c', 'flat_prior.c', 'length.c', 'length_merge.c', 'likelihood.c')
sources += files('mixture.c', 'model.c', 'nested_prior.c', 'simple_law.c')
subdir('weights')
kernel_sources += files('bernoulli.c', 'degree_corrected.c')
