"""Tables for export that gather or reshape those of the results."""

from collections.abc import Callable

import pandas as pd

from ggmdesk.analysis import NetworkKey, Results


def _of_every_network(results: Results, table_of: Callable[[str, str], pd.DataFrame]) -> pd.DataFrame:
    tables = {key: table_of(*key) for key in results.networks}
    return pd.concat(tables, names=NetworkKey._fields).reset_index(list(NetworkKey._fields)).reset_index(drop=True)


def gene_table(results: Results) -> pd.DataFrame:
    """Stack every network's gene table, with leading columns for the method and the group."""
    return _of_every_network(results, lambda *key: results.genes(*key).reset_index(names="gene"))


def enrichment_table(results: Results) -> pd.DataFrame:
    """Stack every network's gene-set enrichment, with leading columns for the method and the group."""
    return _of_every_network(results, results.enrichment)


def matrix_table(results: Results, key: NetworkKey, kind: str) -> pd.DataFrame:
    """Return the whole ``precision`` or ``partial_correlation`` matrix. Hiding edges would make it no valid model."""
    genes = results.data.genes
    return pd.DataFrame(getattr(results.network(*key), kind), genes, genes).reset_index(
        names="gene", allow_duplicates=True
    )


def prepared_table(results: Results) -> pd.DataFrame:
    """Return the prepared samples × genes values, with the samples' names as the first column."""
    return results.data.values.reset_index(names="sample", allow_duplicates=True)
