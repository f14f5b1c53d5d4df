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
