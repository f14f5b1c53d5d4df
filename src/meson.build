includes = [public_includes, include_directories('.')]
libraries = [
    cc.find_library('m'),
    dependency('threads'),
    dependency('libxxhash').partial_dependency(compile_args: true),
]

# Each folder adds its files. Kernels are built once per instruction set: see base/cpu.h.
sources = []
kernel_sources = []
foreach folder : ['base', 'store', 'input', 'ingest', 'graph', 'pass', 'blocks', 'model', 'search', 'estimate', 'fit', 'analysis', 'output', 'api']
    subdir(folder)
endforeach

instruction_sets = {'portable': []}
common_args = []
if host_machine.cpu_family() == 'x86_64'
    instruction_sets += {'avx2': ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']}
    common_args += '-DSBM_HAVE_AVX2'
endif

kernel_objects = []
foreach name, flags : instruction_sets
    kernel_objects += static_library(
        'kernels-' + name,
        kernel_sources,
        c_args: common_args + flags + ['-DSBM_ISA=' + name],
        include_directories: includes,
        dependencies: libraries,
        gnu_symbol_visibility: 'hidden',
    ).extract_all_objects(recursive: false)
endforeach

libsbm = static_library(
    'sbm',
    sources,
    objects: kernel_objects,
    c_args: common_args,
    include_directories: includes,
    dependencies: libraries,
    gnu_symbol_visibility: 'hidden',
)
import('pkgconfig').generate(
    shared_library(
        'sbm',
        link_whole: libsbm,
        dependencies: libraries,
        version: meson.project_version(),
        # Before 1.0, the structs may change with each minor release.
        soversion: '0.' + meson.project_version().split('.')[1],
        install: true,
    ),
    description: 'Stochastic block models for graphs larger than memory',
)

# The programs link statically, so that they run from any prefix. They see only the public headers.
sbm_dep = declare_dependency(
    link_with: libsbm,
    include_directories: public_includes,
    dependencies: libraries,
)
sbm_internal_dep = declare_dependency(
    compile_args: common_args,
    include_directories: includes,
    dependencies: sbm_dep,
)
