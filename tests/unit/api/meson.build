unit_tests += {'fit-api': files('fit.c'), 'builder': files('builder.c')}

# For tests/cli/test_library.py.
executable('reword', '../../support/reword.c', dependencies: sbm_internal_dep)
executable('fit-version-1', '../../data/api-version-1/fit.c', dependencies: sbm_dep)
