/* The figures of a comparison, from its cross-table and its matching. */
#ifndef SBM_ANALYSIS_COMPARE_AGREEMENT_H
#define SBM_ANALYSIS_COMPARE_AGREEMENT_H

#include "analysis/compare/cross_table.h"

sbm_status sbm_measure_agreement(sbm_comparer *compare);

#endif
