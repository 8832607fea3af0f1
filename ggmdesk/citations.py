"""The works that a methods paragraph can cite. Each method names its own paper in its file."""

import re
from typing import NamedTuple


class Work(NamedTuple):
    """A published paper. Its authors are written as "Liu H, Roeder K"."""

    authors: str
    year: int
    title: str
    venue: str
    doi: str = ""

    @property
    def in_text(self) -> str:
        """Such as "Liu et al., 2010"."""
        surnames = [re.sub(r" [^a-z ]+$", "", author) for author in self.authors.split(", ")]
        return f"{' and '.join(surnames) if len(surnames) < 3 else f'{surnames[0]} et al.'}, {self.year}"

    def __str__(self) -> str:
        doi = f" doi:{self.doi}" if self.doi else ""
        return f"{self.authors} ({self.year}). {self.title}. {self.venue}.{doi}"


_ANNALS, _JMLR = "The Annals of Statistics", "Journal of Machine Learning Research"
_NEURIPS, _JRSS = "Advances in Neural Information Processing Systems", "Journal of the Royal Statistical Society B"

# fmt: off
WORKS = {
    "high-dimensional": Work("Liu W", 2013, "Gaussian graphical model estimation with false discovery rate control",
                             f"{_ANNALS} 41, 2948–2978", "10.1214/13-AOS1169"),
    "fdr": Work("Benjamini Y, Hochberg Y", 1995,
                "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
                f"{_JRSS} 57, 289–300", "10.1111/j.2517-6161.1995.tb02031.x"),
    "bayesian-fdr": Work("Newton MA, Noueiry A, Sarkar D, Ahlquist P", 2004,
                         "Detecting differential gene expression with a semiparametric hierarchical mixture method",
                         "Biostatistics 5, 155–176", "10.1093/biostatistics/5.2.155"),
    "pseudo-likelihood": Work("Mohammadi R, Schoonhoven M, Vogels L, Birbil ŞI", 2023,
                              "Large-scale Bayesian structure learning for Gaussian graphical models using marginal "
                              "pseudo-likelihood", "arXiv 2307.00127", "10.48550/arXiv.2307.00127"),
    "dependent-samples": Work("Allen GI, Tibshirani R", 2012,
                              "Inference with transposable data: modelling the effects of row and column correlations",
                              f"{_JRSS} 74, 721–743", "10.1111/j.1467-9868.2011.01027.x"),
    "effective-size": Work("Efron B", 2009, "Are a set of microarrays independent of each other?",
                           "The Annals of Applied Statistics 3, 922–942", "10.1214/09-AOAS236"),
    "ebic": Work("Foygel R, Drton M", 2010, "Extended Bayesian information criteria for Gaussian graphical models",
                 f"{_NEURIPS} 23, 604–612"),
    "stars": Work("Liu H, Roeder K, Wasserman L", 2010,
                  "Stability approach to regularization selection (StARS) for high dimensional graphical models",
                  f"{_NEURIPS} 23, 1432–1440"),
    "normal-scores": Work("Liu H, Lafferty J, Wasserman L", 2009,
                          "The nonparanormal: semiparametric estimation of high dimensional undirected graphs",
                          f"{_JMLR} 10, 2295–2328"),
    "ranks": Work("Liu H, Han F, Yuan M, Lafferty J, Wasserman L", 2012,
                  "High-dimensional semiparametric Gaussian copula graphical models",
                  f"{_ANNALS} 40, 2293–2326", "10.1214/12-AOS1037"),
    "modules": Work("Blondel VD, Guillaume J-L, Lambiotte R, Lefebvre E", 2008,
                    "Fast unfolding of communities in large networks",
                    "Journal of Statistical Mechanics: Theory and Experiment 2008, P10008",
                    "10.1088/1742-5468/2008/10/P10008"),
    "ontology": Work("The Gene Ontology Consortium", 2021, "The Gene Ontology resource: enriching a GOld mine",
                     "Nucleic Acids Research 49, D325–D334", "10.1093/nar/gkaa1113"),
    "permutations": Work("Phipson B, Smyth GK", 2010,
                         "Permutation P-values should never be zero: calculating exact P-values when permutations "
                         "are randomly drawn",
                         "Statistical Applications in Genetics and Molecular Biology 9, 39", "10.2202/1544-6115.1585"),
}
# fmt: on
