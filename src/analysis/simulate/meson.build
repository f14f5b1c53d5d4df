sources += files(
    'covariates.c',
    'dense.c',
    'drawing.c',
    'kept_ids.c',
    'nested.c',
    'new_node.c',
    'planted.c',
    'population.c',
    'shuffle.c',
)
