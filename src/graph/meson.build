sources += files('feed.c')
