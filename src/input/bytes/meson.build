sources += files('decoder.c', 'source.c', 'text.c')
