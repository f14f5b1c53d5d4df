sources += files('foreign.c', 'comments.c', 'names.c', 'sample.c', 'separator.c', 'header.c')
sources += files('columns.c', 'doubts.c', 'layout.c')
