unit_tests += {'sort': files('sort.c'), 'store': files('store.c')}

# Preloaded by tests/support/faults.py. They stand below any sanitizer, so they are built without.
foreach name : ['faults', 'machines']
    shared_module(
        name,
        '../../support' / name + '.c',
        dependencies: dependency('dl'),
        override_options: ['b_sanitize=none'],
    )
endforeach

localedef = find_program('localedef', required: false)
if localedef.found() and import('fs').exists('/usr/share/i18n/locales/de_DE')
    german = custom_target(
        output: 'de_DE',
        command: [localedef, '--inputfile=de_DE', '--charmap=ISO-8859-1', '@OUTPUT@'],
        build_by_default: true,
    )
    test(
        'locale',
        executable('test-locale', 'locale.c', dependencies: [sbm_internal_dep, cmocka]),
        depends: german,
        env: {'LOCPATH': meson.current_build_dir()},
    )
endif
unit_tests += {'paged': files('paged.c')}
