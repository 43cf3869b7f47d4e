"""What a reader should know of a plant before weighing its catch or miss."""

from collections.abc import Iterator

from calibrate.schema.report import PlantResult, Report
from mutants.plant import Plant


def notes_on(plant: Plant, left_out: bool = False) -> Iterator[str]:
    if left_out:
        yield "The reviewer said that it left this file out."
    if plant.fix_in_diff:
        yield "Its correct text stands among the removed lines of the diff."


def was_left_out(report: Report, plant: PlantResult) -> bool:
    return plant.status == "missed" and plant.file in report.reviews[plant.review].not_reviewed


def with_status(report: Report, status: str) -> list[tuple[PlantResult, bool]]:
    """Each plant once however often it was reviewed, and whether any of those reviews left its file out."""
    results = [plant for plant in report.plants if plant.status == status]
    left_out = {(plant.commit, plant.id) for plant in results if was_left_out(report, plant)}
    return [(plant, key in left_out) for key, plant in {(p.commit, p.id): p for p in results}.items()]
