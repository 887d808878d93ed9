"""Runs the recorded calls in tensim.ttnn, and reports where refusals, device ops or core counts differ from TTNN's."""

import argparse
import re
import statistics
import textwrap
from collections import Counter, defaultdict
from pathlib import Path

import answers
import differences
from answers import Launch
from differences import Comparison
from draws import BOARDS
from generate import op_of


def _share(matches: list[bool]) -> str:
    return f"{sum(matches)} of {len(matches)} ({sum(matches) / len(matches):.1%})" if matches else "none"


def print_differences(comparisons: list[Comparison], lines: dict[tuple[str, str], int], examples: int) -> None:
    by_op: dict[str, dict[str, list[Comparison]]] = defaultdict(lambda: defaultdict(list))
    for each in comparisons:
        if kind := each.difference:
            by_op[each.op][kind].append(each)
    totals = Counter(each.op for each in comparisons)
    counts = Counter({op: sum(map(len, kinds.values())) for op, kinds in by_op.items()})
    for op, count in counts.most_common():
        print(f"{op}: {count} of {totals[op]} differ")
        for kind, group in sorted(by_op[op].items(), key=lambda item: -len(item[1])):
            print(f"  {len(group):3} {kind} [line {lines[group[0].case.board, group[0].case.call]}]")
            for each in group[:examples]:
                print(f"        {lines[each.case.board, each.case.call]} {each.case.board} {each.case.call}")


def print_unscored(comparisons: list[Comparison]) -> None:
    by_name: dict[str, list[tuple[Launch, Launch]]] = defaultdict(list)
    for each in comparisons:
        for real, ours in each.pairs:
            by_name[real.name].append((real, ours))
    print("\nNot scored: how many launches agree in other ways, where both launch the same ops")
    print(f"{'device op':28}{'launches':>9}{'outputs':>9}{'config':>9}{'buffers':>9}  median bytes, tensim / TTNN")
    for name, pairs in sorted(by_name.items()):
        outputs = sum(_squeezed(real.outputs) == _squeezed(ours.outputs) for real, ours in pairs)
        configs = [_same_config(real, ours) for real, ours in pairs if real.config]
        sizes = _buffer_bytes(pairs)
        buffers = f"{sum(real == ours for real, ours in sizes)}/{len(sizes)}"
        ratios = [ours / real for real, ours in sizes if real]
        median = f"{statistics.median(ratios):.2f}" if ratios else "-"
        print(f"{name:28}{len(pairs):9}{outputs:9}{sum(configs) if configs else '-':>9}{buffers:>9}  {median}")


def _buffer_bytes(pairs: list[tuple[Launch, Launch]]) -> list[tuple[int, int]]:
    """Not for sharded results: a profile's figure counts their shards with the buffers."""
    unsharded = [pair for pair in pairs if not re.search("height|width|block", pair[0].outputs)]
    return [(real.buffer_bytes, ours.buffer_bytes) for real, ours in unsharded]


def _squeezed(tensors: str) -> str:
    """TTNN gives many device ops a view with four dimensions."""
    return re.sub(r"\b1x", "", re.sub(r"x1\b|(?<=x)(1x)+", "", tensors))


def _same_config(real: Launch, ours: Launch) -> bool:
    """Block sizes count only where both sides give them."""
    theirs, own = real.config.split(), ours.config.split()
    if " k=" in real.config and " k=" in ours.config:
        return theirs == own
    return [word for word in theirs if "=" not in word] == [word for word in own if "=" not in word]


def print_summary(comparisons: list[Comparison]) -> None:
    print()
    for board in dict.fromkeys(each.case.board for each in comparisons):
        print(f"{board}: {_share([not each.difference for each in comparisons if each.case.board == board])} match")
    kinds = Counter(each.difference.partition(":")[0] for each in comparisons if each.difference)
    print("Differences:", ", ".join(f"{kind} {count}" for kind, count in kinds.most_common()) or "none")
    buffers = [real == ours for each in comparisons for real, ours in _buffer_bytes(each.pairs)]
    print(f"Unsharded launches with the same buffer bytes, which is not scored: {_share(buffers)}")
    print(f"Calls that match in refusal, ops and cores: {_share([not each.difference for each in comparisons])}")


def print_call(each: Comparison, line: int) -> None:
    print(f"line {line}, {each.case.board}: {each.case.call}")
    for who, answer in (("TTNN", each.case.answer), ("tensim", each.ours)):
        print(f"  {who}\n{textwrap.indent(str(answer), '    ')}")
    print(f"  {each.difference or 'they match'}\n")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recording", type=Path, default=answers.RECORDING)
    parser.add_argument("--board", choices=BOARDS)
    parser.add_argument("--op", nargs="+", default=[], help="only these functions, such as conv2d, or device ops")
    parser.add_argument("--show", nargs="+", type=int, default=[], metavar="LINE", help="these calls, in detail")
    parser.add_argument("--examples", type=int, default=0, metavar="N", help="calls to list for each difference")
    parser.add_argument("-v", "--verbose", action="store_true", help="each call that differs, in detail")
    parser.add_argument("--update", action="store_true", help=f"write what differs to {differences.KNOWN.name}")
    given = parser.parse_args()
    if given.update and given.recording.resolve() != answers.RECORDING:
        parser.error(f"--update is only for {answers.RECORDING.name}")
    return given


def main() -> None:
    given = _arguments()
    origin, cases = answers.read(given.recording)
    lines = {(case.board, case.call): line for line, case in enumerate(cases, start=2)}
    chosen = [
        case
        for case in cases
        if given.board in (None, case.board)
        and (not given.show or lines[case.board, case.call] in given.show)
        and (not given.op or {op_of(case.call), *(each.name for each in case.answer.launches)} & set(given.op))
    ]
    comparisons = list(differences.compare(chosen))
    if not comparisons:
        raise SystemExit("No call that TTNN answered passes the filters.")
    if given.update:
        differences.update_known(comparisons, cases)
    for each in comparisons:
        if given.show or (given.verbose and each.difference):
            print_call(each, lines[each.case.board, each.case.call])
    if not given.show:
        left_out = len(chosen) - len(comparisons)
        print(f"ttnn {origin.ttnn}, seed {origin.seed}. Left out, as the mock device gave no answer: {left_out}\n")
        print_differences(comparisons, lines, given.examples)
        print_unscored(comparisons)
        print_summary(comparisons)


if __name__ == "__main__":
    main()
