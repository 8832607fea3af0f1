"""Table → the datasets that networks are fitted to."""

from ggmdesk.prepare.dataset import POOLED, Dataset
from ggmdesk.prepare.pipeline import Prepared, prepare
from ggmdesk.prepare.settings import Preparation

__all__ = ["POOLED", "Dataset", "Preparation", "Prepared", "prepare"]
