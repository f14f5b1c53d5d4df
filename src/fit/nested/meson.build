sources += files('levels.c', 'search.c', 'state.c', 'steps.c')
