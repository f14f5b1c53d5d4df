libraries += [
    dependency('libzstd'),
    # Earlier releases call some valid gzip files corrupt on AArch64 (intel/isa-l, bug 316).
    dependency('libisal', version: host_machine.cpu_family() == 'aarch64' ? '>= 2.32' : []),
    dependency('liblzma'),
    dependency('expat'),
    cc.find_library('bz2'),
]

# From bytes to text, from text to fields and ids, and from those to rows or a graph.
sources += files('fields.c', 'tokens.c', 'ids.c', 'delimited.c', 'rows.c', 'batch.c', 'input.c')
sources += files('real.c', 'weights.c', 'node_table.c', 'values.c')
kernel_sources += files('numbers.c')
subdir('bytes')
subdir('sniff')
subdir('formats')
