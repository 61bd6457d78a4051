import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st

from theorems import InputError, catalog, check, claim, le, recheck, spaces
from theorems.results.encoding import decode, encode


def bounded(limit, space=None):
    @claim(x=spaces.real(2) if space is None else space)
    def sum_is_bounded(x):
        return le(np.sum(x), limit)

    return sum_is_bounded


def test_a_witness_is_tried_first_unless_there_is_a_seed():
    first = check(bounded(3))
    again = check(bounded(3))
    assert again.replayed and again.cases == 1 and again.evidence == "proof"
    assert np.array_equal(again.witness["x"], first.witness["x"])
    assert not check(bounded(3), seed=1).replayed


@pytest.mark.parametrize(
    ("before", "after"), [(spaces.real(2), spaces.real(2, high=1)), (st.integers(0, 9), st.integers(0, 3))]
)
def test_a_witness_outside_a_narrowed_claim_refutes_nothing(before, after):
    assert check(bounded(3, before)).saved.exists()
    assert check(bounded(3, after), cases=200).verdict == "survived"


def test_nor_does_one_that_a_changed_space_cannot_vouch_for():
    saved = check(bounded(3)).saved
    assert recheck(bounded(3, spaces.real(2).map(np.tanh)), saved).verdict == "undecided"


def test_recheck_judges_and_does_not_search():
    saved = check(bounded(3)).saved
    assert recheck(bounded(3), saved).evidence == "proof"
    assert recheck(bounded(1000), saved).verdict == "undecided"


def test_recheck_believes_the_values_that_a_person_reads():
    saved = check(bounded(3)).saved
    document = json.loads(saved.read_text(encoding="utf-8"))
    document["witness"]["x"]["array"] = [0, 0]
    saved.write_text(json.dumps(document), encoding="utf-8")
    assert recheck(bounded(3), saved).verdict == "undecided"


def test_a_witness_of_sets_is_rebuilt():
    weaker = catalog.theorem_2.without("convex")
    assert recheck(weaker, check(weaker, seed=0).saved).verdict == "refuted"


FORMAT_1 = """{
 "format": 1,
 "claim": {"name": "sum_is_bounded", "file": "mine.py", "without": []},
 "statement": "",
 "evidence": "proof",
 "violation": "3.333333333 ≤ 3",
 "witness": {"x": {"array": [3.0, 0.3333333333333333], "dtype": "float64"}},
 "exact_witness": {"x": ["3", "1/3"]},
 "strategies": {},
 "sizes": {},
 "parameters": ["3", "1/3"]
}"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_whole(encoding, tmp_path):
    (tmp_path / "w.json").write_text(FORMAT_1, encoding=encoding, newline="\r\n")
    assert list(recheck(bounded(3), tmp_path / "w.json").exact_witness["x"]) == [3, Fraction(1, 3)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "not a saved witness"), ("[]", "not a saved witness"), ("{}", "no 'format'"), ('{"format": 2}', "format 2")],
)
def test_a_file_that_cannot_be_read_is_named_and_never_replaced(text, message):
    saved = check(bounded(3)).saved
    saved.write_text(text)
    with pytest.raises(InputError, match=message):
        recheck(bounded(3), saved)
    result = check(bounded(3))
    assert result.verdict == "refuted" and "not saved" in result.note and saved.read_text() == text


def test_writers_at_once_leave_one_whole_file(witnesses):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda seed: check(bounded(3), seed=seed), range(12)))
    (file,) = witnesses.iterdir()
    assert all(result.saved == file for result in results) and recheck(bounded(3), file)


def test_values_survive_encoding():
    values = [
        10**40,
        -0.0,
        float("inf"),
        1 + 2j,
        "é",
        b"\0",
        None,
        (1, [2]),
        {1: {2}},
        Fraction(1, 3),
        np.eye(2, dtype=int),
    ]
    assert repr(decode(json.loads(json.dumps(encode(values), allow_nan=False)))) == repr(values)
