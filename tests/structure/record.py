"""Puts generated calls to Tenstorrent's ttnn on its mock device, and records its answers."""

import argparse
import sys
from collections import Counter
from pathlib import Path

import answers
import mock_device
import packages
from answers import Answer, Case, Origin
from draws import BOARDS
from generate import generate


def record(board: str, calls: list[str], venv: Path) -> list[Case]:
    cases = []
    with packages.real(board, venv) as worker:
        for call in calls:
            cases.append(Case(board, call, Answer.from_json(worker.ask(call))))
            if len(cases) % 100 == 0 or len(cases) == len(calls):
                tally = Counter(case.answer.outcome for case in cases)
                print(f"{board}: {', '.join(f'{count} {name}' for name, count in tally.items())}", file=sys.stderr)
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000, help="calls for each board (default: 1000)")
    parser.add_argument("--output", type=Path, default=answers.RECORDING)
    parser.add_argument("--again", action="store_true", help="ask the calls that the output has, and generate none")
    parser.add_argument("--venv", type=Path, default=mock_device.DEFAULT_VENV, help="the venv that has ttnn")
    given = parser.parse_args()
    (release,) = mock_device.package_folder(given.venv).parent.glob("ttnn-*.dist-info")
    earlier = answers.read(given.output)[1] if given.again else []
    cases = []
    for board in BOARDS:
        calls = [case.call for case in earlier if case.board == board]
        cases += record(board, calls if given.again else generate(given.seed, board, given.count), given.venv)
    answers.write(given.output, Origin(release.stem.removeprefix("ttnn-"), given.seed), cases)


if __name__ == "__main__":
    main()
