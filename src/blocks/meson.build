sources += files('tree.c')
