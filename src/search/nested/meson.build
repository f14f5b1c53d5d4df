sources += files('by_place.c', 'clusters.c', 'crew.c', 'cut.c', 'deal.c', 'nesting.c', 'newcomers.c', 'refit.c')
sources += files('census.c', 'ledger.c', 'survey.c')
sources += files('cluster_joins.c', 'cluster_moves.c')
sources += files('join.c', 'load.c', 'round.c', 'parting.c', 'thin.c', 'top_tier.c')
