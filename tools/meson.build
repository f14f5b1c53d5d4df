subdir('common')

programs = []
ranks_args = []
mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
# Debian's openmpi-bin has mpicc, but the headers come with the pkg-config file, in libopenmpi-dev.
if mpi.found() and (
    mpi.type_name() == 'pkgconfig'
    or cc.has_header('mpi.h', dependencies: mpi, required: get_option('mpi'))
)
    module_dir = get_option('prefix') / get_option('libdir') / 'sbm'
    programs += shared_module(
        'sbm-mpi',
        'ranks/mpi.c',
        name_prefix: '',
        include_directories: public_includes,
        dependencies: mpi,
        install: true,
        install_dir: module_dir,
    )
    # Relative, so that an installed tree can be moved.
    from_programs = run_command(
        ['realpath', '--canonicalize-missing', '--no-symlinks', module_dir],
        ['--relative-to', get_option('prefix') / get_option('bindir')],
        check: true,
    )
    ranks_args += '-DSBM_MODULE_DIR="@0@"'.format(from_programs.stdout().strip())
endif
ranks_dep = declare_dependency(
    sources: files('ranks/ranks.c'),
    compile_args: ranks_args,
    dependencies: dependency('dl'),
)

summary_dep = declare_dependency(sources: files('summary/attributes.c', 'summary/succession.c', 'summary/summary.c'))

foreach name : ['ingest', 'info', 'fit', 'sim', 'compare', 'predict', 'export']
    programs += executable(
        'sbm-' + name,
        name + '.c',
        dependencies: [tool_dep, name == 'fit' ? [ranks_dep, summary_dep] : []],
        install: true,
    )
    install_data(
        'completion.bash',
        rename: 'sbm-' + name,
        install_dir: get_option('datadir') / 'bash-completion' / 'completions',
    )
endforeach
alias_target('programs', programs)
