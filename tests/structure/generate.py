"""Prints seeded TTNN calls, one a line, in the names of vocabulary.py."""

import argparse
import itertools
import re

from draws import BOARDS, Draw
from families import FAMILIES


def generate(seed: int, board: str, count: int) -> list[str]:
    """Distinct calls, from each family in turn. Each has its own seed, so a change to a family keeps the rest."""
    calls: dict[str, None] = {}
    for index, family in enumerate(itertools.cycle(FAMILIES.values())):
        if len(calls) >= count:
            break
        draw = Draw(f"{seed} {board} {index}", BOARDS[board])
        make = draw.among([function for function, weight in family.items() for _ in range(weight)])
        calls[make(draw)] = None
    return list(calls)


def op_of(call: str) -> str:
    """The TTNN function, without its module."""
    found = re.match(r"conv\('(\w+)'|(?:\w+\.)*(\w+)\(", call)
    return (found[1] or found[2]) if found else "other"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--board", choices=BOARDS, default="n150")
    parser.add_argument("--count", type=int, default=20)
    given = parser.parse_args()
    print("\n".join(generate(given.seed, given.board, given.count)))
