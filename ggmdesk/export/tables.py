"""Tables for export that gather or reshape those of the results."""

from collections.abc import Callable

import pandas as pd

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.prepare import POOLED


def _of_every_network(results: Results, table_of: Callable[[str, str], pd.DataFrame]) -> pd.DataFrame:
    tables = {key: table_of(*key) for key in results.networks}
    return pd.concat(tables, names=NetworkKey._fields).reset_index(list(NetworkKey._fields)).reset_index(drop=True)


def gene_table(results: Results) -> pd.DataFrame:
    """Stack every network's gene table, with leading columns for the method and the group."""
    return _of_every_network(results, lambda *key: results.genes(*key).reset_index(names="gene"))


def enrichment_table(results: Results) -> pd.DataFrame:
    """Stack every network's gene-set enrichment, with leading columns for the method and the group."""
    return _of_every_network(results, results.enrichment)


def hub_table(results: Results) -> pd.DataFrame:
    """Stack the hubs of every group that has intervals for them. It is empty if none has."""
    posteriors = {group: results.evidence(group).posterior for group in results.tests}
    tables = {group: results.hubs(group) for group, each in posteriors.items() if each and each.gene_draws is not None}
    return pd.concat(tables, names=["group"]).reset_index() if tables else pd.DataFrame()


def module_validation_table(results: Results) -> pd.DataFrame:
    """Stack that table for each pooled network."""
    tables = {key.method: results.module_validation(*key) for key in results.networks if key.group == POOLED}
    return pd.concat(tables, names=["method", None]).reset_index("method").reset_index(drop=True)


def matrix_table(results: Results, key: NetworkKey, kind: str) -> pd.DataFrame:
    """Return the whole ``precision`` or ``partial_correlation`` matrix. Hiding edges would make it no valid model."""
    genes = results.data.genes
    return pd.DataFrame(getattr(results.network(*key), kind), genes, genes).reset_index(
        names="gene", allow_duplicates=True
    )


def prepared_table(results: Results) -> pd.DataFrame:
    """Return the prepared samples × genes values, with the samples' names as the first column."""
    return results.data.values.reset_index(names="sample", allow_duplicates=True)
