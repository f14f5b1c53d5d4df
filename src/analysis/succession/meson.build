sources += files('earlier_fit.c', 'numbers.c', 'overlap.c', 'stability.c')
