"""A judge and an assessor for `ModelServer` that pass their controls, with a prompt cache and a bill of their own."""

import json
import re
import time
from collections import Counter, defaultdict

from tests.model_server import Reply

MODEL = "anthropic:claude-sonnet-5-6"
# Dollars a million tokens, at that model's list prices.
INPUT, CACHE_READ, CACHE_WRITE, OUTPUT = 2, 0.1, 2.5, 10
_LEAST_CACHED = 1024


def part(prompt, name):
    found = re.search(rf"(?ms)^BEGIN {name} (\w+)\n(.*?)\nEND {name} \1$", prompt)
    return found[2] if found else ""


class ScriptedModel:
    def __init__(self, suite, seconds=0):
        self._plants = [plant for case in suite["cases"] for plant in case["plants"]]
        self._seconds, self._cache = seconds, set()
        self.calls = []
        """Each with its role, input tokens, those read from the cache, dollars, and dollars had there been no cache."""

    def bill(self, since=0):
        sums = defaultdict(Counter)
        for role, tokens, read, dollars, uncached in self.calls[since:]:
            sums[role].update(calls=1, tokens=tokens, read=read, dollars=dollars, uncached=uncached)
        return sums

    def __call__(self, request):
        system, prompt = request.body["system"], request.prompt
        role = "judge" if part(prompt, "DEFECT") else "assessor"
        tokens, output = len(system + prompt) // 3, 80 if role == "judge" else 300
        start = len(system + request.marked) // 3 if request.marked else 0
        start *= start >= _LEAST_CACHED
        read, written = (start, 0) if request.marked in self._cache else (0, start)
        time.sleep(self._seconds * (1 if role == "judge" else 3))
        self._cache.add(request.marked)
        paid = INPUT * (tokens - start) + CACHE_READ * read + CACHE_WRITE * written + OUTPUT * output
        self.calls.append((role, tokens, read, paid / 1e6, (INPUT * tokens + OUTPUT * output) / 1e6))
        answer = {"match": self._matches(prompt)} if role == "judge" else {"verdict": self._verdict(prompt)}
        return Reply(
            json.dumps({"reason": "Scripted.", **answer}), tokens=(tokens, output), cache=(read, written)
        )

    def _matches(self, prompt):
        return part(prompt, "DEFECT").split("\n")[0][:200] in part(prompt, "FINDING")

    def _verdict(self, prompt):
        finding, code = part(prompt, "FINDING"), part(prompt, "CODE")
        place = part(prompt, "PLACE OF THE FINDING")
        for plant in () if finding.startswith(("Caught", "Worry")) else self._plants:
            if place == f"{plant['file']}, line {plant['line']}" and plant["defect"][:200] in finding:
                fixed = enumerate(plant["original"].split("\n"), plant["line"])
                faulty = enumerate(plant["mutated"].split("\n"), plant["line"])
                is_longer = len(plant["original"]) > len(plant["mutated"])
                shows = all(
                    f"{n:4} | {text[:300]}\n" in code + "\n" for n, text in (fixed if is_longer else faulty)
                )
                return "valid" if shows != is_longer else "invalid"
        return "trivial"
