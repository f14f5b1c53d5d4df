sources += files('controls.c', 'effects.c', 'level.c', 'merge.c', 'newton.c', 'sweep.c', 'update.c')
kernel_sources += files('visit.c')
