"""review-calibration: plant known bugs in a commit, and measure what a code reviewer catches.

The names in `__all__`, here and in `calibrate.operators`, are the public API. Every other module, and the
packages `mutants` and `judges`, are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "CalibrationError",
    "Checkout",
    "Claim",
    "Comparison",
    "Defect",
    "Finding",
    "Judge",
    "Options",
    "Ranking",
    "Report",
    "Reviewer",
    "Suite",
    "Unjudged",
    "Verdict",
    "Verifier",
    "compare",
    "plan",
    "rank",
    "run",
]

if TYPE_CHECKING:
    from calibrate.checkout.workspace import Checkout, Reviewer, Verifier
    from calibrate.errors import CalibrationError
    from calibrate.pipeline.api import compare, plan, rank, run
    from calibrate.schema.comparison import Comparison
    from calibrate.schema.finding import Finding
    from calibrate.schema.ranking import Ranking
    from calibrate.schema.report import Report
    from calibrate.schema.suite import Suite
    from calibrate.settings.options import Options
    from judges.verdict import Claim, Defect, Judge, Unjudged, Verdict
else:
    # Imported on first use: the command passes through here before it can handle Ctrl-C.
    _HOMES = {
        "calibrate.checkout.workspace": ("Checkout", "Reviewer", "Verifier"),
        "calibrate.errors": ("CalibrationError",),
        "calibrate.pipeline.api": ("compare", "plan", "rank", "run"),
        "calibrate.schema.comparison": ("Comparison",),
        "calibrate.schema.ranking": ("Ranking",),
        "calibrate.schema.suite": ("Suite",),
        "calibrate.schema.finding": ("Finding",),
        "calibrate.schema.report": ("Report",),
        "calibrate.settings.options": ("Options",),
        "judges.verdict": ("Claim", "Defect", "Judge", "Unjudged", "Verdict"),
    }

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
