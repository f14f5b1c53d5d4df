sources += files('attributes.c', 'codes.c', 'join.c', 'terms.c')
