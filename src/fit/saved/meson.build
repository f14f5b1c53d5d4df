sources += files(
    'frames.c',
    'reader.c',
    'writer.c',
)
