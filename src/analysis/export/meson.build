sources += files(
    'block_graph.c',
    'counted.c',
    'expected.c',
    'parameters.c',
)
