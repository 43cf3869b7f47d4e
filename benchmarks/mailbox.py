"""Lets someone who is not a command, such as a model in a chat, act as the reviewer or the judge.

Usage: --review-cmd "python benchmarks/mailbox.py FOLDER"  or  --judge-cmd "python benchmarks/mailbox.py FOLDER"

Each call writes FOLDER/N.question, holding the prompt or else the checkout's path, and prints FOLDER/N.answer once
that exists. Raise the time-outs, and --jobs or --judge-jobs so that all questions are open at once.
"""

import itertools
import os
import sys
import time
from pathlib import Path

folder, question = Path(sys.argv[1]), sys.stdin.read() or os.getcwd()
folder.mkdir(parents=True, exist_ok=True)
for number in itertools.count(1):
    try:
        with open(folder / f"{number}.question", "x") as stream:
            stream.write(question + "\n")
        break
    except FileExistsError:
        continue
answer = folder / f"{number}.answer"
while not answer.exists():
    time.sleep(1)
time.sleep(1)  # Let its writer finish.
print(answer.read_text())
