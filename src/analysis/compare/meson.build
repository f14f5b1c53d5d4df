sources += files(
    'adjusted_information.c',
    'agreement.c',
    'cross_table.c',
    'matching.c',
)
