"""Reads the user's own copy of a public benchmark. Nothing here looks at the reviewed repositories."""

from collections.abc import Callable
from pathlib import Path

from calibrate.datasets.aacr import read_aacr
from calibrate.datasets.records import DataSet
from calibrate.datasets.reviewbench import read_reviewbench

READERS: dict[str, Callable[[Path], DataSet]] = {"reviewbench": read_reviewbench, "aacr": read_aacr}
