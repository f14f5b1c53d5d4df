sources += files('adopt.c', 'communities.c', 'levels.c', 'lineage.c', 'search.c', 'state.c', 'steps.c')
