unit_tests += {'decimal': files('decimal.c')}
