cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
    # Each folder adds to `unit_tests`: a test's name, and its source files.
    unit_tests = {}
    foreach folder : ['store', 'input', 'ingest', 'fit', 'nested', 'analysis', 'output', 'api']
        subdir('unit' / folder)
    endforeach
    # The longest start first, so that no core waits for them at the end.
    longest = ['nested-result', 'resuming', 'batches', 'deal', 'windows']
    foreach name, files : unit_tests
        test(
            name,
            executable('test-' + name, files, dependencies: [sbm_internal_dep, cmocka]),
            priority: name in longest ? 1 : 0,
        )
    endforeach
endif
subdir('bench')
subdir('fuzz')
