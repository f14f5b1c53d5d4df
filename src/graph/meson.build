sources += files('feed.c', 'weight_survey.c')
