"""The works that a methods paragraph can cite."""

from typing import NamedTuple


class Work(NamedTuple):
    authors: str
    year: int
    title: str
    place: str
    doi: str = ""

    @property
    def in_text(self) -> str:
        surnames = [author.rpartition(" ")[0] for author in self.authors.split(", ")]
        return f"{' and '.join(surnames) if len(surnames) < 3 else f'{surnames[0]} et al.'}, {self.year}"

    def __str__(self) -> str:
        return f"{self.authors} ({self.year}). {self.title}. {self.place}." + f" doi:{self.doi}" * bool(self.doi)


_ANNALS, _JMLR = "The Annals of Statistics", "Journal of Machine Learning Research"
_NEURIPS, _JRSS = "Advances in Neural Information Processing Systems", "Journal of the Royal Statistical Society B"

# fmt: off
WORKS = {
    "bayes": Work("Wang H", 2015, "Scaling it up: stochastic search structure learning in graphical models",
                  "Bayesian Analysis 10, 351–377", "10.1214/14-BA916"),
    "glasso": Work("Friedman J, Hastie T, Tibshirani R", 2008,
                   "Sparse inverse covariance estimation with the graphical lasso",
                   "Biostatistics 9, 432–441", "10.1093/biostatistics/kxm045"),
    "clime": Work("Cai T, Liu W, Luo X", 2011,
                  "A constrained ℓ1 minimization approach to sparse precision matrix estimation",
                  "Journal of the American Statistical Association 106, 594–607", "10.1198/jasa.2011.tm10155"),
    "stepgraph": Work("Lafit G, Nogales FJ, Ruiz M, Zamar RH", 2018,
                      "A stepwise approach for high-dimensional Gaussian graphical models", "arXiv:1808.06016"),
    "neighborhood": Work("Meinshausen N, Bühlmann P", 2006,
                         "High-dimensional graphs and variable selection with the Lasso",
                         f"{_ANNALS} 34, 1436–1462", "10.1214/009053606000000281"),
    "forest": Work("Liu H, Xu M, Gu H, Gupta A, Lafferty J, Wasserman L", 2011, "Forest density estimation",
                   f"{_JMLR} 12, 907–951"),
    "tests": Work("Drton M, Perlman MD", 2004, "Model selection for Gaussian concentration graphs",
                  "Biometrika 91, 591–602"),
    "high-dimensional": Work("Liu W", 2013, "Gaussian graphical model estimation with false discovery rate control",
                             f"{_ANNALS} 41, 2948–2978", "10.1214/13-AOS1169"),
    "fdr": Work("Benjamini Y, Hochberg Y", 1995,
                "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
                f"{_JRSS} 57, 289–300", "10.1111/j.2517-6161.1995.tb02031.x"),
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
    "permutations": Work("Phipson B, Smyth GK", 2010,
                         "Permutation P-values should never be zero: calculating exact P-values when permutations "
                         "are randomly drawn",
                         "Statistical Applications in Genetics and Molecular Biology 9, 39", "10.2202/1544-6115.1585"),
}
# fmt: on
