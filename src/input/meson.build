libraries += [
    dependency('libzstd'),
    dependency('libisal'),
    dependency('liblzma'),
    cc.find_library('bz2'),
]

# From bytes to text, from text to fields and ids, and from those to rows or a graph.
sources += files('fields.c', 'tokens.c', 'ids.c', 'delimited.c', 'rows.c', 'batch.c', 'input.c')
kernel_sources += files('numbers.c')
subdir('bytes')
subdir('sniff')
subdir('formats')
