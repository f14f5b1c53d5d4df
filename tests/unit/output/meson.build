unit_tests += {
    'decimal': files('decimal.c'),
    'listing': files('listing.c') + planted_fit,
}
