sources += files(
    'drawing.c',
    'fitted.c',
    'planted.c',
    'population.c',
    'shuffle.c',
)
