sources += files(
    'blank_shard.c',
    'builder.c',
    'cursor.c',
    'edge_list.c',
    'files.c',
    'inspect.c',
    'manifest.c',
    'names.c',
    'pack.c',
    'shard_writer.c',
    'sides.c',
    'store.c',
    'weight_codec.c',
)
kernel_sources += files('unpack.c')
# The next series has another file format, and refuses the shards of every existing store.
libraries += dependency('lmdb', version: ['>= 0.9.24', '< 0.9.90'])
