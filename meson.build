project(
    'sbm',
    'c',
    version: '0.2.0',
    meson_version: '>= 1.0',
    default_options: [
        'c_std=c11',
        'optimization=3',
        'debug=false',
        'warning_level=2',
        # On a Debian without dpkg-dev, meson picks lib64, where ld.so and pkg-config do not look.
        'libdir=lib',
    ],
)

cc = meson.get_compiler('c')
add_project_arguments(
    '-D_GNU_SOURCE',
    '-DSBM_VERSION="@0@"'.format(meson.project_version()),
    # Fused multiply-adds round differently, and results must not depend on the processor.
    '-ffp-contract=off',
    '-fno-math-errno',
    cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wvla', '-Wno-psabi'),
    language: 'c',
)

subdir('include')
subdir('src')
if get_option('programs')
    subdir('tools')
    subdir('docs')
    subdir('examples')
    if get_option('tests').allowed()
        subdir('tests')
    endif
endif
