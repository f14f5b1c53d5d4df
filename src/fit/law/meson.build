sources += files(
    'ladder.c',
    'pair_law.c',
    'pulls.c',
    'refit.c',
    'refit_hierarchy.c',
    'refit_matrix.c',
    'relay.c',
    'shrunk_rates.c',
)
kernel_sources += files('ladder_sums.c')
