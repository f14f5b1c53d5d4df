nested_support = files('hierarchies.c', '../fit/graphs.c')
unit_tests += {
    'tree': files('tree.c') + nested_support,
    'deal': files('deal.c') + nested_support,
    'census': files('census.c') + nested_support,
    'clusters': files('clusters.c') + nested_support,
    'sharing': files('sharing.c') + nested_support,
    'soft': files('soft.c') + nested_support,
    'trials': files('trials.c'),
    'windows': files('windows.c') + nested_support,
}
