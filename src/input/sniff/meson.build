sources += files('foreign.c', 'comments.c', 'names.c', 'sample.c', 'separator.c', 'header.c')
sources += files('columns.c', 'doubts.c', 'layout.c', 'format.c', 'grid.c', 'classes.c')
sources += files('suspicions.c', 'watch.c', 'weight_column.c', 'advice.c')
