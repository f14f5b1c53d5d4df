sources += files('choice.c', 'cuts.c', 'levels.c')
