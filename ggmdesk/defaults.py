"""Defaults that the command line's help shows as well. This file imports nothing, so that ``--help`` stays instant."""

from typing import Final

SEED: Final = 0

# Preparation
TRANSFORM: Final = "auto"
STRUCTURE: Final = "auto"
MIN_COUNT: Final = 10
MISSING: Final = "impute"
MAX_MISSING: Final = 0.2
CENTRE_WITHIN_GROUPS: Final = True
TOP: Final = 100  # a table of over MOST_UNCHOSEN genes starts from this many of its most variable
MOST_UNCHOSEN: Final = 1000
NEIGHBOURHOOD: Final = 30

# Methods and evidence
METHODS: Final = ("bayes", "glasso", "clime", "stepgraph")
SUBSAMPLES: Final = 0
MOST_GENES_COMPARED: Final = 300  # with more, groups are compared only on request
PERMUTATIONS: Final = 999
FEWER_PERMUTATIONS: Final = 199  # with over MOST_GENES_PERMUTED_FULLY genes
MOST_GENES_PERMUTED_FULLY: Final = 150

# The view, and exports
FDR: Final = 0.1
MIN_STRENGTH: Final = 0.0
LAYOUT: Final = "force"
FIGURE_FORMATS: Final = ("png", "pdf")
PAGE: Final = "own"

# Simulation
N_GENES: Final = 100
N_SAMPLES: Final = 100
REPLICATE: Final = 1
INFORMATIVE: Final = 0.7  # the least τ at which a study's cell counts as informative
