"""EcoBin: which bin a piece of rubbish goes in, and why."""

import os
from typing import TYPE_CHECKING, Any

# The only process-wide side effect of the import: ONNX Runtime has no other switch for all of its telemetry.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from ecobin import wording
from ecobin.core.verdict import Verdict
from ecobin.errors import EcoBinError

if TYPE_CHECKING:
    from ecobin.sorter import Sorter

__version__ = "0.6.0"
__all__ = ["EcoBinError", "Sorter", "Verdict", "wording"]


def __getattr__(name: str) -> Any:
    """Import `Sorter` lazily, because it needs NumPy and ONNX Runtime, which a browser lacks."""
    if name != "Sorter":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ecobin.sorter import Sorter

    return Sorter
