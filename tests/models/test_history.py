import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from tensim import Error
from tensim_zoo import history
from tensim_zoo.record import Record

RECORD = Record("mnist", "n150", "2027-01-01T00:00:00+00:00", "0.1.0", status="passed", stage=None, total_ns=5.0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.jsonl"


def test_a_line_of_version_1_is_read(path):
    path.write_text(
        '{"version": 1, "model": "mnist", "device": "n150", "date": "2027-01-01T00:00:00+00:00", "tensim": "0.1.0", '
        '"status": "passed", "stage": null, "total_ns": 5, "added_later": true}\n'
    )
    assert history.read(path) == history.History([RECORD])


def test_writers_at_once_lose_nothing(path):
    records = [replace(RECORD, batch=batch, error="x" * 20_000) for batch in range(64)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda record: history.append(path, record), records))
    assert sorted(history.read(path).records, key=lambda record: record.batch) == records


@pytest.mark.parametrize("kept", [3, 40])
def test_a_line_that_was_cut_off_costs_only_itself(path, kept):
    history.append(path, RECORD)
    path.write_bytes(path.read_bytes()[:kept])
    history.append(path, RECORD)
    history.append(path, RECORD)
    assert history.read(path) == history.History([RECORD, RECORD], damaged=[1])


def test_lines_of_a_newer_version_are_kept_and_not_read(path):
    path.write_text('{"version": 2, "model": ["mnist"]}\n')
    history.append(path, RECORD)
    assert history.read(path) == history.History([RECORD], newer=[1])


@pytest.mark.parametrize("change", [{"pcc": "high"}, {"status": "fine"}, {"version": "1"}, {"options": []}])
def test_a_field_of_the_wrong_type_is_damage(path, change):
    path.write_text(json.dumps(history.as_entry(RECORD) | change) + "\n[]\n")
    assert history.read(path) == history.History(damaged=[1, 2])


@pytest.mark.parametrize("text", ["my notes\n", '{\n  "total_ns": 1\n}\n'])
def test_another_kind_of_file_is_left_alone(path, text):
    path.write_text(text)
    with pytest.raises(Error, match="something other than a history"):
        history.append(path, RECORD)
    assert path.read_text() == text
