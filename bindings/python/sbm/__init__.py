"""Stochastic block models for graphs larger than memory.

    fit = sbm.fit(edges)
    fit.nodes, fit.labels, fit.probabilities
"""

from ._fitting import fit, forecast
from ._library import DamagedError, version
from ._result import Draw, Fit, load

__all__ = ["DamagedError", "Draw", "Fit", "fit", "forecast", "load"]
__version__ = version()
