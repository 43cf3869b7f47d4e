"""Which findings may identify a past bug from outside the functions of its fix. Pure."""

from collections import Counter

from calibrate.schema.review import PlacedPlant, Review
from calibrate.scoring.locate import distance, lines_of
from calibrate.scoring.similarity import words_of

# Each pair is a paid call, and one more chance for the judge to slip, so a flood of findings buys no more.
MOST_FOR_A_BUG = 2


def worth_a_second_look(review: Review) -> list[tuple[int, PlacedPlant]]:
    """For each past bug that nothing identified, the uncredited findings that speak most of its code, by index."""
    caught = {verdict.plant for finding in review.findings for verdict in finding.verdicts if verdict.match}
    missed = [plant for plant in review.plants if plant.in_commit and plant.id not in caught]
    said = {
        index: words_of(f"{finding.text} {finding.fix or ''}")
        for index, finding in enumerate(review.findings if missed else ())
        if lines_of(finding) and not finding.filtered and not any(each.match for each in finding.verdicts)
    }
    uses = Counter(word for words in said.values() for word in words)

    def likeliest(plant: PlacedPlant) -> list[int]:
        code = (text for edit in plant.edits for text in (edit.mutated, edit.original))
        own = frozenset[str]().union(*map(words_of, (plant.defect, plant.function or "", *code)))
        files = {place.file for place in plant.places}

        def rank(index: int) -> tuple[float, str, int, str]:
            finding = review.findings[index]
            # A word that many findings use says little. The bug's own file counts as one rare word.
            shared = sum(1 / uses[word] for word in sorted(said[index] & own)) + (finding.file in files)
            return -shared, finding.file or "", finding.line or 0, finding.text

        elsewhere = (index for index in said if distance(review.findings[index], plant) is None)
        return sorted(elsewhere, key=rank)[:MOST_FOR_A_BUG]

    return [(index, plant) for plant in missed for index in likeliest(plant)]
