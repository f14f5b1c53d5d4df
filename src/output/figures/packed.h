/* A list of numbers as one JSON string, in a third of the room. report/packed.js reads it.
 *
 * A number is base-64 digits, the lowest first. Each has five of its bits, and a sixth which says
 * that more follow. */
#ifndef SBM_OUTPUT_FIGURES_PACKED_H
#define SBM_OUTPUT_FIGURES_PACKED_H

#include "output/json.h"

void sbm_pack_open(sbm_json *json, const char *key);
void sbm_pack_close(sbm_json *json);

void sbm_pack_count(sbm_json *json, uint64_t number);

/* To that many significant digits, as two numbers. What is not finite reads as null. */
void sbm_pack_real(sbm_json *json, double value, int digits);

/* A probability, to 0.1%. It reads as 1 only if it is. */
void sbm_pack_probability(sbm_json *json, double probability);

#endif
