sources += files('attributes.c', 'codes.c', 'join.c')
