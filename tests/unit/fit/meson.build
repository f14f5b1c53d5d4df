unit_tests += {
    'batches': files('batches.c', 'graphs.c'),
    'counting': files('counting.c'),
    'length': files('length.c', 'graphs.c'),
    'memory': files('memory.c', 'graphs.c'),
    'reservoirs': files('reservoirs.c', 'graphs.c'),
    'resuming': files('resuming.c', 'graphs.c'),
    'stopping': files('stopping.c', 'graphs.c'),
}
