sources += files(
    'compare.c',
    'export.c',
    'fit.c',
    'needs.c',
    'predict.c',
    'runs.c',
    'simulate.c',
)
