"""The zoo's models and records as text."""

from collections.abc import Sequence

from tensim._native import text_width

from tensim_zoo.loader import Loader
from tensim_zoo.record import Record

_RESULT_HEADINGS = ["Status", "Time", "PCC", "Values"]
# A run prints each row as it comes, so these cannot be measured first.
_RESULT_WIDTHS = [len("failed: simulate"), len("1000.00 ms"), len("-0.0000"), 0]


def printable(text: str) -> str:
    """A history may come from elsewhere, and should not drive the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)


def _width(cell: str) -> int:
    return text_width(printable(cell))


def _line(cells: Sequence[str], widths: Sequence[int]) -> str:
    padded = (printable(cell) + " " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True))
    return "  ".join(padded).rstrip()


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return "\n".join(_line(row, widths) for row in rows)


def _time(nanoseconds: float) -> str:
    scale, unit = (1e9, "s ") if nanoseconds >= 1e9 else (1e6, "ms") if nanoseconds >= 1e6 else (1e3, "us")
    return f"{nanoseconds / scale:7.2f} {unit}"


def _result(record: Record) -> list[str]:
    status = f"failed: {record.stage}" if record.status == "failed" else record.status.replace("_", " ")
    depth = f", {record.pcc_layers} layers only" if record.pcc_layers else ""
    return [
        status,
        "" if record.total_ns is None else _time(record.total_ns),
        "" if record.pcc is None else f"{record.pcc:.4f}",
        "not computed" if record.pcc is None else f"{record.weights} weights{depth}",
    ]


def models_table(models: Sequence[Loader]) -> str:
    return _table([["Model", "Task", "Source"], *([m.name, m.variant.task, m.variant.source] for m in models)])


def run_heading(name_width: int) -> str:
    return _line(["Model", *_RESULT_HEADINGS], [name_width, *_RESULT_WIDTHS])


def run_row(record: Record, name_width: int) -> str:
    return _line([record.model, *_result(record)], [name_width, *_RESULT_WIDTHS])


def run_summary(records: Sequence[Record]) -> str:
    counts = {status: sum(each.status == status for each in records) for status in ("passed", "too_large", "failed")}
    lines = [f"{each.model}: {each.note}" for each in records if each.note]
    lines += [each.error.partition(" Its largest")[0] for each in records if each.status == "too_large" and each.error]
    totals = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.items() if count)
    return printable("\n".join([*lines, f"On {records[0].device}: {totals}"]))


def history_table(records: Sequence[Record]) -> str:
    rows = [["Date (UTC)", "Model", "Board", *_RESULT_HEADINGS, "Options"]]
    for record in records:
        given = {"batch": record.batch, "seq": record.seq, **record.options}
        options = " ".join(f"{name}={value}" for name, value in given.items() if value is not None)
        rows.append([record.date[:16].replace("T", " "), record.model, record.device, *_result(record), options])
    return _table(rows)
