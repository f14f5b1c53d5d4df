sources += files('descriptions.c', 'lineup.c', 'marks.c', 'saved.c', 'words.c')
