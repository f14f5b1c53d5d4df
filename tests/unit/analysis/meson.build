planted_fit = files('planted_fit.c') + nested_support
unit_tests += {
    'attributes': files('attributes.c', '../fit/graphs.c'),
    'diagnostics': files('diagnostics.c'),
    'holdout': files('holdout.c'),
    'nested-result': files('nested_result.c') + planted_fit,
    'shrunk-rates': files('shrunk_rates.c') + planted_fit,
}
