unit_tests += {'fit-api': files('fit.c')}
