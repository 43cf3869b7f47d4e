"""A largest one-to-one matching, by augmenting paths."""

from collections import deque
from collections.abc import Mapping, Sequence


def largest_matching(options: Mapping[str, Sequence[int]]) -> dict[int, str]:
    """`options` gives the findings that identify each plant; the result gives each matched finding's plant."""
    plant_of: dict[int, str] = {}
    finding_of: dict[str, int] = {}
    for start in options:
        reached_from: dict[int, str] = {}
        queue, free = deque([start]), None
        while queue and free is None:
            plant = queue.popleft()
            for finding in options[plant]:
                if finding not in reached_from:
                    reached_from[finding] = plant
                    if finding not in plant_of:
                        free = finding
                        break
                    queue.append(plant_of[finding])
        while free is not None:
            plant = reached_from[free]
            released = finding_of.get(plant)
            plant_of[free], finding_of[plant] = plant, free
            free = released
    return plant_of
