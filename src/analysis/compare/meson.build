sources += files(
    'agreement.c',
    'cross_table.c',
    'matching.c',
)
