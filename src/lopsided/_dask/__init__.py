"""Dask, as a source of blocks and as a cluster to run on. Nothing else imports it."""

from lopsided.exceptions import InputError

try:
    from lopsided._dask.cluster import DaskCluster, connected
    from lopsided._dask.output import lazy_rows
    from lopsided._dask.tables import open_collections
except ModuleNotFoundError as error:
    raise InputError(
        f"This needs Dask, and {error.name} is missing. Run: pip install 'lopsided[dask]'"
    ) from None

__all__ = ["DaskCluster", "connected", "lazy_rows", "open_collections"]
