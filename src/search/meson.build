sources += files('groups.c', 'labelling.c', 'regroup.c')
kernel_sources += files('embed.c', 'merge.c', 'move.c', 'proposal.c', 'split.c')
subdir('nested')
subdir('window')
