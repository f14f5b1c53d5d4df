sources += files('core.c', 'faint.c', 'search.c', 'searcher.c')
