sources += files('groups.c', 'isolated.c', 'labelling.c', 'merge_by_links.c', 'regroup.c')
kernel_sources += files('embed.c', 'merge.c', 'move.c', 'proposal.c', 'split.c')
subdir('nested')
subdir('window')
