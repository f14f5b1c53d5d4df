sources += files('conditional.c', 'estimator.c')
kernel_sources += files('update.c')
sources += files('soft_blocks.c', 'soft_figures.c', 'soft_rows.c')
subdir('effects')
