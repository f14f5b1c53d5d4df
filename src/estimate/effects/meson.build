sources += files('controls.c', 'dispersion.c', 'effects.c', 'merge.c', 'newton.c', 'sweep.c', 'update.c')
kernel_sources += files('visit.c')
