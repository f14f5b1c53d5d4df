sources += files('cells.c', 'choice.c', 'cuts.c', 'levels.c', 'nested.c', 'saved.c', 'tally.c')
