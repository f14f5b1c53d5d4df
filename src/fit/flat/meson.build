sources += files('core.c', 'faint.c', 'improve.c', 'memory.c', 'model_choice.c', 'search.c', 'searcher.c')
