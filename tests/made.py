"""Judged reviews made by hand, for the pure parts."""

from calibrate.results import JudgedFinding, PairVerdict, Place, PlacedPlant, Review


def plant(line, category="off-by-one", function_lines=None, **more):
    fields = {
        "original": "a < b",
        "mutated": "a <= b",
        "operator": "test",
        "defect": "A slip.",
        "context": "",
        **more,
    }
    place = Place(file="a.py", start=line, end=line, function_lines=function_lines)
    return PlacedPlant(
        id=f"p{line}", file="a.py", line=line, planted_line=line, category=category, places=(place,), **fields
    )


def finding(line, text="wrong", **answers):
    verdicts = tuple(PairVerdict(plant=name, match=match, reason="") for name, match in answers.items())
    return JudgedFinding(file="a.py", line=line, text=text, verdicts=verdicts)


def review(plants, findings=(), **more):
    return Review(**{"case": 0, "commit": "c0", "plants": tuple(plants), "findings": tuple(findings), **more})
