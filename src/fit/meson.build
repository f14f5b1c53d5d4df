sources += files(
    'block_state.c',
    'checkpoint.c',
    'converge.c',
    'fit.c',
    'forecast.c',
    'journal.c',
    'result.c',
    'steps.c',
)
subdir('flat')
