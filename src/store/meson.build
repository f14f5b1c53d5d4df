sources += files(
    'builder.c',
    'cursor.c',
    'edge_list.c',
    'files.c',
    'inspect.c',
    'manifest.c',
    'names.c',
    'pack.c',
    'shard_writer.c',
    'store.c',
)
kernel_sources += files('unpack.c')
libraries += dependency('lmdb')
