"""tensim.ttnn beside the recorded answers of Tenstorrent's ttnn. It does not need that package."""

import answers
import differences
import pytest
from draws import BOARDS
from generate import generate, op_of

ORIGIN, CASES = answers.read(answers.RECORDING)
# Pieces of like size, for pytest-xdist.
PIECES = 4


@pytest.mark.parametrize("piece", range(PIECES))
@pytest.mark.parametrize("board", BOARDS)
def test_calls_differ_from_ttnn_exactly_as_listed(board: str, piece: int) -> None:
    cases = [case for case in CASES if case.board == board]
    cases = cases[piece * len(cases) // PIECES : (piece + 1) * len(cases) // PIECES]
    calls = {(board, case.call) for case in cases}
    listed = {line for line in differences.known_lines() if tuple(line.split("\t")[:2]) in calls}
    found = {each.known_line: each.difference for each in differences.compare(cases) if each.difference}
    faults = [f"not listed: {line}\n    {kind}" for line, kind in found.items() if line not in listed]
    faults += [f"listed, but no longer so: {line}" for line in sorted(listed - set(found))]
    assert not faults, "\n".join([*faults, "If that is meant, run tests/structure/compare.py --update."])


def test_the_chosen_calls_match() -> None:
    comparisons = list(differences.compare(answers.read(answers.CHOSEN)[1]))
    assert comparisons
    assert {each.known_line: each.difference for each in comparisons if each.difference} == {}


def test_each_known_difference_is_a_recorded_call() -> None:
    recorded = {(case.board, case.call) for case in CASES if differences.is_answered(case)}
    assert [line for line in differences.known_lines() if tuple(line.split("\t")[:2]) not in recorded] == []


@pytest.mark.parametrize("board", BOARDS)
def test_the_recording_has_the_generators_calls(board: str) -> None:
    calls = [case.call for case in CASES if case.board == board]
    assert calls
    assert calls == generate(ORIGIN.seed, board, len(calls)), "record again: tests/structure/record.py"


def test_ttnn_has_every_function_and_keyword_that_is_generated() -> None:
    assert {op_of(case.call) for case in CASES if case.answer.outcome == "unknown"} == set()
