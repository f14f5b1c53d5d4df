sources += files('adopt.c', 'core.c', 'faint.c', 'improve.c', 'memory.c', 'model_choice.c', 'operators.c', 'search.c', 'searcher.c')
