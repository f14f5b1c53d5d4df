sources += files(
    'buckets.c',
    'collector.c',
    'edge_sort.c',
    'forecast.c',
    'id_piles.c',
    'id_table.c',
    'ingest.c',
    'list_stream.c',
    'number_set.c',
    'numbering.c',
)
kernel_sources += files('keys.c')
