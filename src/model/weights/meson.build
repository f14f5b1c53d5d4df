sources += files('gaussian.c', 'geometric.c', 'law.c', 'length.c', 'log_normal.c', 'normal.c', 'tables.c')
