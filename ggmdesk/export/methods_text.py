"""What was done, as a paragraph for a paper."""

from collections.abc import Iterator

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.enrichment import NAMING_LEVEL
from ggmdesk.analysis.leaning import leaning_notices, prior_sentence, sharing_sentence
from ggmdesk.citations import WORKS, Work
from ggmdesk.estimators.ensemble import Ensemble
from ggmdesk.estimators.fitting import Fit
from ggmdesk.estimators.method import BY_HAND, CORRELATIONS, Method
from ggmdesk.evidence.edges import tests_for
from ggmdesk.knowledge import credits
from ggmdesk.prepare import POOLED
from ggmdesk.prepare.steps.structure import CorrectStructure
from ggmdesk.problems import counted, joined
from ggmdesk.simulation.flaws import FLAWS

_SAID_IN_WORDS = {
    "name",
    "only_if_quick",
    "correlation",
    "tuning",
    "folds",
    "shuffles",
    "gamma",
    "instability",
    "n_edges",
    "joint",
    "sampler",
}


def methods_text(results: Results) -> str:
    """The paragraph, and then its references, a line each."""
    writer = _Writer(results)
    paragraph = " ".join([*writer.data(), *writer.methods(), *writer.evidence(), *writer.reading(), writer.software()])
    return "\n".join([" ".join(paragraph.split()), "", "References", *sorted(map(str, writer.cited)), ""])


def _samples_of(group: str) -> str:
    return "the pooled samples" if group == POOLED else group


class _Writer:
    def __init__(self, results: Results) -> None:
        self.results, self.recipe, self.view, self.cited = results, results.recipe, results.view, set[Work]()

    def cite(self, work: Work | str, after: str = "") -> str:
        """A citation in brackets, of a work or of a key of WORKS."""
        work = WORKS[work] if isinstance(work, str) else work
        self.cited.add(work)
        return f"({after}; {work.in_text})" if after else f"({work.in_text})"

    def data(self) -> Iterator[str]:
        data, recipe = self.results.data, self.recipe
        if simulation := recipe.simulation:
            yield (
                f"Samples were simulated from a {simulation.model} graph with {simulation.strengths} edge strengths "
                f"({simulation.distribution} values, seed {simulation.seed}, draw {simulation.replicate})."
            )
            if simulation.flaw:
                yield f"They were given a flaw: {FLAWS[simulation.flaw].description}."
        else:
            yield f"Data were read from {recipe.file.name if recipe.file else 'a pasted table'}."
        omissions = [notice.action for notice in data.notices if notice.action]
        yield from (action.for_methods for action in (*omissions, *data.actions))
        yield from self._structure()
        sizes = {name: len(dataset.values) for name, dataset in data.datasets.items()}
        n_pooled = sizes.pop(POOLED)
        size = f"p = {len(data.genes):,} standardised {data.noun}s in n = {n_pooled:,} samples"
        groups = [f"{name} (n = {n:,})" for name, n in sizes.items()]
        apart = f", both pooled and separately by {recipe.group}: {joined(groups)}" if groups else ""
        yield f"Networks of direct dependence were estimated for {size}{apart}."
        if groups and (n_others := n_pooled - sum(sizes.values())):
            yield f"Groups too small to fit ({counted(n_others, 'sample')}) were only used in the pooled networks."

    def _structure(self) -> Iterator[str]:
        for step, said in self.results.data.records:
            if isinstance(step, CorrectStructure) and said:
                yield (
                    "The corrections for dependence between samples were estimated from the whole table, in the "
                    f"manner of matrix-variate sphering {self.cite('dependent-samples')}."
                )
                if step.worth < 1:
                    n = self.results.data.datasets[POOLED].n_effective
                    yield f"The effective sample size {self.cite('effective-size')} was {n:,.0f}."

    def methods(self) -> Iterator[str]:
        # An ensemble is made from "all these methods", so it comes after them.
        for method in sorted(self.results.outputs.plan.methods, key=lambda method: isinstance(method, Ensemble)):
            if keys := [key for key in self.results.networks if key.method == method.name]:
                fits, named = [self.results.fits[key] for key in keys], method.full_name
                if method.citation:
                    named += f" {self.cite(method.citation, method.abbreviation)}"
                values = joined(map(self._outcome, keys))
                yield (
                    f"We used {named}{self._input(method)}{self._settings(method)}{method.symmetry_rule}. "
                    f"Its {method.penalty_name}{self._tuning(method, fits)} was {values}."
                )

    def _input(self, method: Method) -> str:
        if method.input_kind == "pearson" or not method.applies("correlation"):
            return ""
        if method.input_kind == "normal-scores":
            return f" on normal scores {self.cite('normal-scores')}"
        return f" on {CORRELATIONS[method.input_kind].label}'s rank correlation {self.cite('ranks')}"

    def _settings(self, method: Method) -> str:
        changed = method.model_dump(exclude_defaults=True, exclude=_SAID_IN_WORDS | {method.penalty_setting, "rule"})
        return f", with {joined(f'{name} = {value}' for name, value in changed.items())}" if changed else ""

    def _tuning(self, method: Method, fits: list[Fit]) -> str:
        settings, chosen_by = dict(method), fits[0].tuning.chosen_by
        if chosen_by == BY_HAND or not method.tunes:
            return ""
        match settings.get("tuning"):
            case "cv" | "1se":
                counts = sorted({fit.tuning.n_shuffles for fit in fits})
                shuffles = (
                    counted(counts[0], "shuffle") if len(counts) == 1 else f"{counts[0]} to {counts[-1]} shuffles"
                )
                rule = " with the one-standard-error rule" if settings["tuning"] == "1se" else ""
                how = f"{settings['folds']}-fold cross-validation over {shuffles}{rule}"
            case "ebic":
                how = f"the extended BIC {self.cite('ebic')} with γ = {settings['gamma']:g}"
            case "stars":
                how = f"StARS {self.cite('stars')} at an instability of {settings['instability']:g}"
            case "edges":
                how = f"aiming at {counted(settings['n_edges'], 'edge')}"
            case _:
                how = chosen_by
        return f", chosen by {how},"

    def _outcome(self, key: NetworkKey) -> str:
        results, fit, network = self.results, self.results.fits[key], self.results.network(*key)
        notes = [counted(network.n_edges, "edge")]
        if (shown := results.shown(key)) is not network:
            notes.append(f"{shown.n_edges:,} of them kept")
        if posterior := fit.tuning.posterior:
            notes.append(f"{dict(fit.method)['chains']} chains of {posterior.n_sweeps:,} sweeps")
        if results.step(key) != fit.chosen:
            notes.append("set by hand")
        if not network.converged:
            notes.append("not converged")
        where = f" in {_samples_of(key.group)}" if results.data.groups else ""
        return f"{network.penalty:.3g}{where} ({', '.join(notes)})"

    def evidence(self) -> Iterator[str]:
        results, recipe, level = self.results, self.recipe, f"{100 * self.view.fdr:g}%"
        kinds: dict[str, list[str]] = {}
        for group, tests in results.tests.items():
            exact = "a t test of its partial correlation"
            kind = exact if tests.partial_correlations else f"a bias-corrected test {self.cite('high-dimensional')}"
            kinds.setdefault(kind, []).append(group)
        how = " and ".join(
            f"{kind} in {joined(map(_samples_of, groups))}" if len(kinds) > 1 else kind
            for kind, groups in kinds.items()
        )
        on_ranks = ", on normal scores" if tests_for(recipe.methods).input_kind != "pearson" else ""
        fate = "were left out" if self.view.supported_only else "are drawn faint"
        tested = f"Every pair of {results.data.noun}s was given {how}{on_ranks}"
        if not all(tests.were_made for tests in results.tests.values()):
            tested = "With this many variables, the pairs were not also tested one by one"
        posteriors = filter(None, (fit.tuning.posterior for fit in results.fits.values()))
        if any(posterior.probabilities.listed is not None for posterior in posteriors):
            yield (
                "The Bayesian method visited only the pairs that were candidates by their correlations or residuals, "
                "and judged them by a composite likelihood of regressions on neighbours, adapted from the "
                f"pseudo-likelihood {self.cite('pseudo-likelihood')}. Where there were ten or more "
                f"{results.data.noun}s for each sample, it first decorrelated the samples, and counted each in full."
            )
        if results.fits and results.evidence(results.main_key.group).is_bayesian:
            yield (
                f"{tested}. "
                "An edge was said to hold if it was among the most probable pairs, each more likely than not, whose "
                f"expected false discovery rate was at most {level} {self.cite('bayesian-fdr')}. {self._holding()}"
            )
        else:
            at_level = f"at a false discovery rate of {level} {self.cite('fdr')}"
            yield f"{tested}, and edges that do not hold {at_level} {fate}."
        yield sharing_sentence(results)
        if recipe.prior:
            yield f"The pairs in {recipe.prior.name} served as prior knowledge. {prior_sentence(results)}"
        if validation := results.outputs.validation:
            yield (
                f"An edge was said to replicate in {validation.source} (n = {validation.n_samples:,}, prepared in the "
                "same way) if its partial correlation there, given both ends' neighbours, had the same sign at a "
                "one-sided p ≤ 0.05."
            )
        if self.view.min_strength:
            yield f"Edges with an absolute partial correlation under {self.view.min_strength:g} were left out."
        if results.stability:
            yield f"An edge's stability is the share of {recipe.subsamples:,} half-samples in which it was found again."
        if found := results.differences:
            paired = f" within {recipe.paired_by}" if found.is_paired else ""
            units, called = (
                (f"pair, {results.data.noun} and module", "each was") if found.rewiring else ("pair", "pairs were")
            )
            yield (
                f"Differences between {joined(found.groups)} were tested, overall and for each {units}, with "
                f"{found.n_permutations:,} permutations of the labels{paired} {self.cite('permutations')}, and "
                f"{called} called at a false discovery rate of {level}."
            )

    def _holding(self) -> str:
        results = self.results
        counts = joined(
            f"{results.holds(key).sum():,}{f' in {_samples_of(key.group)}' if results.data.groups else ''}"
            for key in results.fits
            if key.method == results.main_key.method
        )
        others = " The others were left out." if self.view.supported_only else ""
        return f"The edges that held, which we call direct links, numbered {counts}.{others}"

    def reading(self) -> Iterator[str]:
        view = self.view
        yield f"Modules were found by the Louvain method {self.cite('modules')} on absolute partial correlations."
        if known := self.results.data.identified:
            by_homologues = " of their human homologues" if known.species == "mouse" else ""
            yield (
                f"They were named by the Gene Ontology sets{by_homologues} {self.cite('ontology', credits.SETS)} that "
                f"were over-represented in them by the hypergeometric test at q ≤ {NAMING_LEVEL:g}, with the analysed "
                "and annotated genes as background."
            )
        if view.gene_sets:
            yield (
                f"The gene sets of {view.gene_sets.name} were tested for over-representation in them by the "
                "hypergeometric test, with the analysed genes as background and q-values over all modules and sets."
            )
        if view.reference:
            yield f"Networks were scored against the edges in {view.reference.name}, without their directions."
            yield from (each.message for each in leaning_notices(self.results) if each.kind == "scored_against_prior")

    def software(self) -> str:
        own, *others = (f"{name} {version}" for name, version in self.results.outputs.versions.items())
        return f"The analysis ran in {own} ({', '.join(others)}) with the random seed {self.recipe.seed}."
