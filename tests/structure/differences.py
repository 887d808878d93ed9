"""How tensim's answer to a call differs from TTNN's."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import packages
from answers import Answer, Case, Launch
from generate import op_of

KNOWN = Path(__file__).resolve().parent / "known_differences.txt"


@dataclass(frozen=True)
class Comparison:
    case: Case
    ours: Answer

    @property
    def op(self) -> str:
        return op_of(self.case.call)

    @property
    def pairs(self) -> list[tuple[Launch, Launch]]:
        """TTNN's launches beside tensim's, if they are the same ops."""
        theirs, ours = self.case.answer.launches, self.ours.launches
        return list(zip(theirs, ours, strict=True)) if _names(theirs) == _names(ours) else []

    @property
    def difference(self) -> str | None:
        """The first of outcome, ops and cores that differs. It has no numbers, so that like calls group together."""
        theirs, ours = self.case.answer, self.ours
        if ours.outcome in ("unknown", "crashed"):
            return f"{'not modelled' if ours.outcome == 'unknown' else 'tensim fails'}: {_gist(ours.message)}"
        if theirs.outcome != ours.outcome:
            who, message = ("tensim", ours.message) if ours.outcome == "refused" else ("TTNN", theirs.message)
            return f"only {who} refuses: {_gist(message)}"
        if _names(theirs.launches) != _names(ours.launches):
            return f"ops: {_edits(_names(theirs.launches), _names(ours.launches))}"
        for real, simulated in self.pairs:
            if real.cores != simulated.cores:
                factory = f" ({real.factory})" if real.factory else ""
                return f"cores: {'fewer' if simulated.cores < real.cores else 'more'} in {real.name}{factory}"
        return None

    @property
    def known_line(self) -> str:
        """It has tensim's whole answer, so that a call cannot go from one wrong answer to another unseen."""
        ours = " ".join(f"{each.name}:{each.cores}" for each in self.ours.launches) or self.ours.outcome
        return f"{self.case.board}\t{self.case.call}\t{ours}"


def _names(launches: list[Launch]) -> list[str]:
    return [each.name for each in launches]


def _gist(message: str) -> str:
    words = re.sub(r"^ttnn\.[\w.]+: ", "", message)
    return re.sub(r"\[[^\]]*\]|\{[^}]*\}|\b\d[\d,x]*\b", "#", words)[:90]


def _edits(theirs: list[str], ours: list[str]) -> str:
    edits = []
    for kind, start, end, our_start, our_end in difflib.SequenceMatcher(a=theirs, b=ours).get_opcodes():
        missing, extra = "+".join(dict.fromkeys(theirs[start:end])), "+".join(dict.fromkeys(ours[our_start:our_end]))
        if kind != "equal":
            edits.append({"delete": f"lacks {missing}", "insert": f"adds {extra}"}.get(kind, f"{extra} for {missing}"))
    return ", ".join(dict.fromkeys(edits))


def is_answered(case: Case) -> bool:
    """A call that crashes the mock device, or that TTNN's bindings do not take, says nothing of the card."""
    return case.answer.outcome in ("ran", "refused")


def compare(cases: Iterable[Case]) -> Iterator[Comparison]:
    answered = [case for case in cases if is_answered(case)]
    for board in dict.fromkeys(case.board for case in answered):
        with packages.simulated(board) as worker:
            for case in answered:
                if case.board == board:
                    yield Comparison(case, Answer.from_json(worker.ask(case.call)))


def known_lines() -> list[str]:
    return [line for line in KNOWN.read_text().splitlines() if line and not line.startswith("#")]


def update_known(comparisons: list[Comparison], recorded: list[Case]) -> None:
    """Lines about recorded calls that were not compared stay."""
    others = {(case.board, case.call) for case in recorded if is_answered(case)}
    others -= {(each.case.board, each.case.call) for each in comparisons}
    kept = [line for line in known_lines() if tuple(line.split("\t")[:2]) in others]
    lines = sorted(kept + [each.known_line for each in comparisons if each.difference])
    header = "# Where tensim differs from TTNN: board, call, tensim's answer. `compare.py --update` writes this file."
    KNOWN.write_text("\n".join([header, *lines, ""]))
