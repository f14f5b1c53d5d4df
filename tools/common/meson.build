tool_common = static_library(
    'tool-common',
    files('arguments.c', 'cli.c', 'help.c', 'mapped_files.c', 'options.c')
    + files('progress.c', 'reading.c', 'signals.c', 'values.c'),
    dependencies: sbm_dep,
)
tool_dep = declare_dependency(link_with: tool_common, dependencies: sbm_dep)
