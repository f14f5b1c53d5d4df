/* Reals as text. A k×k matrix through printf would take longer than a small fit, and would follow
 * the caller's locale. */
#ifndef SBM_BASE_DECIMAL_H
#define SBM_BASE_DECIMAL_H

enum { SBM_DECIMAL_BYTES = 32, SBM_MAX_DIGITS = 15 };

/* Writes a finite value in at most SBM_DECIMAL_BYTES, and returns the end. It has `digits`
 * significant digits, less any zeros that would end a fraction. The last digit may be off by one,
 * but a value that the digits can hold exactly, such as 3/2^14, is exact. */
char *sbm_decimal(char *text, double value, int digits);

/* The same, with the fewest digits from 15 up that read back as the very value. A whole number
 * below 2^53 has no exponent. */
char *sbm_exact_decimal(char *text, double value);

#endif
