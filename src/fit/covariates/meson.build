sources += files('conclude.c', 'search.c', 'steps.c', 'unmask.c')
