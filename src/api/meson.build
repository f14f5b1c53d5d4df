sources += files(
    'compare.c',
    'fit.c',
    'needs.c',
    'predict.c',
    'simulate.c',
)
