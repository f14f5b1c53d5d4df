sources += files(
    'column.c',
    'driver.c',
    'exchange.c',
    'gather.c',
    'graph.c',
    'keyed_sums.c',
    'pass.c',
    'reservoir.c',
    'sampler.c',
    'subgraph.c',
)
