sources += files('estimator.c')
kernel_sources += files('update.c')
