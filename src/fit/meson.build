sources += files(
    'block_state.c',
    'cells.c',
    'checkpoint.c',
    'converge.c',
    'fit.c',
    'forecast.c',
    'hierarchy.c',
    'journal.c',
    'node_range.c',
    'result.c',
    'result_nodes.c',
    'rules.c',
    'steps.c',
)
subdir('flat')
subdir('nested')
subdir('saved')
