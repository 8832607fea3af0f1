"""The result of a fit, and where its genes are drawn."""

from ggmdesk.network.network import Network

__all__ = ["Network"]
