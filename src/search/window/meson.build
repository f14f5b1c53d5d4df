sources += files('bundle.c', 'cut.c', 'improve.c', 'operators.c', 'seed.c', 'subtree.c', 'top.c')
sources += files('knots.c', 'open.c', 'plain.c', 'weight_cut.c', 'weights.c', 'window.c')
kernel_sources += files('shortlist.c')
