sources += files('communities.c', 'levels.c', 'search.c', 'state.c', 'steps.c')
