unit_tests += {
    'decimal': files('decimal.c'),
    'merge-tree': files('merge_tree.c'),
}
