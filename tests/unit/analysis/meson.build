unit_tests += {
    'diagnostics': files('diagnostics.c'),
    'holdout': files('holdout.c'),
}
