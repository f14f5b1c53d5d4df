sources += files(
    'dense.c',
    'drawing.c',
    'nested.c',
    'new_node.c',
    'planted.c',
    'population.c',
    'shuffle.c',
)
