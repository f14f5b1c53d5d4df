sources += files('core.c', 'faint.c', 'improve.c', 'model_choice.c', 'search.c', 'searcher.c')
