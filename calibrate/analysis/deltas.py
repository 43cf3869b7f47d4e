"""The changes between two runs, and the one verdict that they give together. Pure."""

from dataclasses import dataclass

from calibrate.analysis import paired
from calibrate.analysis.noise_change import NoiseChange
from calibrate.analysis.paired import Paired
from calibrate.analysis.plant_recall import PlantKey
from calibrate.schema.comparison import ChangeVerdict, Delta


@dataclass(frozen=True)
class Deltas:
    shares: dict[PlantKey, Paired]
    recall: Delta
    precision: Delta | None
    categories: dict[str, Delta]
    noise: NoiseChange | None

    @property
    def main(self) -> list[Delta]:
        return [self.recall, *filter(None, [self.precision])]

    @property
    def verdict(self) -> ChangeVerdict:
        verdict = paired.joint_verdict(self.main, list(self.categories.values()))
        if verdict != "regressed" and self.noise and self.noise.is_suspect:
            return self.noise.verdict
        return verdict

    @property
    def noise_verdict(self) -> ChangeVerdict | None:
        return self.noise.verdict if self.noise else None

    @property
    def gains(self) -> list[str]:
        """What is surely better, provided that nothing may be worse."""
        if self.verdict != "no-worse" or self.noise is None or self.noise.verdict != "no-worse":
            return []
        changes = {"recall": self.recall, "precision": self.precision}
        risen = [name for name, each in changes.items() if each and each.interval[0] > 0]
        return risen + ["noise"] * (self.noise.interval[1] < 0)
