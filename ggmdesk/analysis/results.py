"""What an analysis gives its users: networks, tables and notices."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from ggmdesk.analysis.enrichment import in_ontology, module_table, over_representation
from ggmdesk.analysis.genes import annotation_columns, measures
from ggmdesk.analysis.leaning import leaning_notices
from ggmdesk.analysis.modules import module_associations, module_values
from ggmdesk.analysis.networks import ShownNetworks
from ggmdesk.analysis.plan import COMPARE, VALIDATE, NetworkKey, TaskName
from ggmdesk.analysis.replication import module_validation_table, validation_table
from ggmdesk.analysis.tables import edge_table, ranking_table, summary_table
from ggmdesk.evidence.edges import tests_for
from ggmdesk.evidence.hubs import centralities_of, module_certainties
from ggmdesk.jobs import CancelToken, Job
from ggmdesk.prepare import POOLED
from ggmdesk.prepare.annotations import symbol_column
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES
from ggmdesk.prepare.gene_search import gene_identities
from ggmdesk.problems import Notice, Refusal, Remedy, counted, listed, merged
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.enough import design_around, generic_model
from ggmdesk.simulation.models import GraphModel
from ggmdesk.simulation.plausible import plausible_model


class Results(ShownNetworks):
    """The outputs of a run, read through a view: its handles pick each network, and its filters hide edges."""

    def summary(self) -> pd.DataFrame:
        """One row for each network."""
        return summary_table(self)

    def edges(self, key: NetworkKey | None = None, pairs: np.ndarray | None = None) -> pd.DataFrame:
        """The edge table of one network, or of them all. With ``pairs``, only of those among `Network.pairs`."""
        return edge_table(self, [key] if key else list(self.networks), pairs)

    def ranking(self, group: str = POOLED) -> pd.DataFrame:
        """The Bayesian method's likeliest pairs, drawn or not: best first, and at least ten for each gene."""
        return ranking_table(self, group)

    def genes(self, method: str, group: str = POOLED) -> pd.DataFrame:
        """Each gene's degree, strength, betweenness, variance explained, module and annotations, over shown edges."""
        return self.measures(NetworkKey(method, group)).join(annotation_columns(self.data))

    def measures(self, key: NetworkKey) -> pd.DataFrame:
        """`genes` without the annotations."""
        return self.measuring(key)(CancelToken())

    def measuring(self, key: NetworkKey) -> Job[pd.DataFrame]:
        """`measures` as a job that can be cancelled."""
        network, kind = self.shown(key), self.recipe.method(key.method).correlation
        return partial(measures, network, self.data.datasets[key.group], kind)

    def hubs(self, group: str = POOLED) -> pd.DataFrame:
        """Each gene's degree, strength and rank with 90% intervals, and its chance of being among the top ten."""
        posterior = self.evidence(group).posterior if group in self.tests else None
        if posterior is None or posterior.gene_draws is None:
            raise Refusal(
                "How sure the hubs are comes from the Bayesian method. Add that to the methods, and run again."
            )
        table = centralities_of(posterior).set_axis(self.data.values.columns.rename("gene"))
        return table.sort_values("expected_rank", kind="stable")

    def modules(self, method: str | None = None, group: str = POOLED) -> pd.DataFrame:
        """A row for each module, with its name from the Gene Ontology if it has one. By default of the main network."""
        return module_table(self.shown(NetworkKey(method, group) if method else self.main_key), self.data)

    def ontology(self, method: str | None = None, group: str = POOLED) -> pd.DataFrame:
        """The Gene Ontology's sets in those modules, the clearest first. It is empty but for human and mouse genes."""
        return in_ontology(self.shown(NetworkKey(method, group) if method else self.main_key), self.data)

    def module_members(self, method: str, group: str = POOLED) -> pd.DataFrame:
        """Each gene's module and, if the Bayesian method has run, how surely it belongs there."""
        modules, posterior = self.shown(NetworkKey(method, group)).modules, self.evidence(group).posterior
        certainties = module_certainties(posterior, modules) if posterior else np.nan
        table = pd.DataFrame({"gene": self.data.genes, "module": modules, "module_certainty": certainties})
        return table[modules > 0].sort_values(
            ["module", "module_certainty"], ascending=[True, False], ignore_index=True
        )

    def module_values(self, method: str, group: str = POOLED) -> pd.DataFrame:
        """One value for each sample and module: the first principal component of its genes."""
        return module_values(self.data, self.shown(NetworkKey(method, group)).modules)

    def module_associations(self, method: str, group: str = POOLED) -> pd.DataFrame:
        """Those values set against each of the samples' annotations, the clearest first."""
        table = self.outputs.table
        annotations = table.samples if table else pd.DataFrame()
        return module_associations(self.data, self.shown(NetworkKey(method, group)).modules, annotations)

    def validation(self, method: str | None = None, group: str = POOLED) -> pd.DataFrame:
        """Whether each edge replicates in the second cohort or the held-out samples. By default, of every network."""
        checked = self.outputs.validation.cohorts if self.outputs.validation else [POOLED]
        keys = [NetworkKey(method, group)] if method else [key for key in self.networks if key.group in checked]
        return validation_table(self, keys)

    def module_validation(self, method: str, group: str = POOLED) -> pd.DataFrame:
        """Whether each module's genes go together there too, more than random sets do."""
        return module_validation_table(self, NetworkKey(method, group))

    def enrichment(self, method: str, group: str = POOLED) -> pd.DataFrame:
        """The gene sets in a network's modules, the clearest first."""
        if (gene_sets := self.references.gene_sets) is None:
            remedy = Remedy("Add a GMT file", asks_for=("gene_sets",))
            raise Refusal("There are no gene sets to look for. Add a GMT file.", remedy)
        return over_representation(self.shown(NetworkKey(method, group)).modules, gene_sets, self.data.gene_annotations)

    def study_around(self, method: str, group: str, generic: bool, cancel: CancelToken) -> Design:
        """A study of one fitted network, or of a generic one of its size, around its number of samples."""
        if group not in self.groups:
            raise Refusal(f"There is no group called ‘{group}’. Choose from {listed(self.groups)}.")
        dataset, p = self.data.datasets[group], len(self.data.genes)
        if p > MAX_MATRIX_GENES:
            raise Refusal(f"At most {MAX_MATRIX_GENES:,} genes can be simulated. Choose fewer, and ask again.")
        model = generic_model(p)
        if not generic:
            network = self.network(method, group)
            refitted = GraphModel.fitted(network, dataset, cancel)
            model = plausible_model(
                refitted, dataset, network.edge_index[self.holds(NetworkKey(method, group))], self.recipe.seed
            )
        return design_around(model, p, len(dataset.values), self.outputs.plan.methods, self.recipe.seed)

    @property
    def has_failures(self) -> bool:
        """Whether any of the work could not be done."""
        return bool(self.failures or self.outputs.failed)

    @property
    def notices(self) -> list[Notice]:
        """Everything that the user should know about the data and the networks."""
        return [*self.data.notices, *self.fit_notices()]

    def fit_notices(self) -> list[Notice]:
        """The notices that did not come from reading or preparing."""
        return [
            *merged(self._notices_with_subjects()),
            *self.references.notices,
            *leaning_notices(self),
            *self._twins(),
        ]

    def _twins(self) -> Iterator[Notice]:
        if not self.fits or not (column := symbol_column(self.data.gene_annotations)):
            return
        pairs = self.network(*self.main_key).edge_index[self.holds(self.main_key)]
        first, second = gene_identities(self.data.gene_annotations)[pairs].T
        if n_twins := int((first == second).sum()):
            text = f"{n_twins:,} of the {counted(len(pairs), 'edge')} that hold join two measurements of one gene."
            remedy = Remedy("Keep one for each gene", {"label_by": column, "repeats": "highest"})
            yield Notice("same_gene_edges", text, remedy=remedy)

    def _notices_with_subjects(self) -> Iterator[tuple[str, Notice]]:
        failed = self.outputs.failed
        for key in self.planned:
            if key in self.failures:
                yield key.title, self.failures[key]
            elif fit := self.fits.get(key):
                of_stability = self.stability[key].notices if key in self.stability else ()
                yield from ((key.title, notice) for notice in (*fit.notices(self.step(key)), *of_stability))
                if reason := failed.get(TaskName("resample", key.method, (key.group,))):
                    yield f"Stability of {key.title}", reason
        if COMPARE in failed:
            yield "Differences", failed[COMPARE]
        for notice in self.outputs.differences.notices if self.outputs.differences else ():
            yield "Differences", notice
        if VALIDATE in failed:
            yield "Replication", failed[VALIDATE]
        for notice in self.outputs.validation.notices if self.outputs.validation else ():
            yield "Replication", notice
        for group, tests in self.tests.items():
            if tests_for(self.recipe.methods).test == "exact" and tests.were_made and not tests.partial_correlations:
                text = "The exact test is not possible here, so the q-values are from the high-dimensional one."
                yield group, Notice("other_test", text)
        for method in self.recipe.methods:
            if len(self.data.genes) > method.most_genes:
                text = (
                    f"Left out, because it takes at most {method.most_genes:,} genes. It can be run on a part of them."
                )
                yield (
                    method.label,
                    Notice("too_many_genes", text, remedy=Remedy("Choose genes", asks_for=("top", "genes"))),
                )
            elif method.name not in self.methods:
                text = f"Left out, because it takes minutes with over {method.quick_genes:g} genes. You can ask for it."
                wanted = [other.model_dump() | {"only_if_quick": False} for other in self.recipe.methods]
                yield method.label, Notice("slow_method", text, remedy=Remedy("Run it anyway", {"methods": wanted}))
