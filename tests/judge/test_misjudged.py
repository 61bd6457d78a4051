"""The claims beside this file come out as their comments say."""

import re
import runpy
from pathlib import Path

import pytest

from theorems import check


def groups(name):
    """The claims under each of a file's two headings."""
    path = Path(__file__).with_name(name)
    claims, parts = runpy.run_path(str(path)), path.read_text(encoding="utf-8").split("\n# These")[1:]
    return [[claims[name] for name in re.findall(r"^def (\w+)", part, re.MULTILINE)] for part in parts]


SURVIVING, NEVER_REFUTED = groups("misjudged_true.py")
PROVED_FALSE, NEVER_SURVIVING = groups("misjudged_false.py")


@pytest.mark.parametrize("true", SURVIVING, ids=lambda claim: claim.name)
def test_what_is_computed_in_the_body_is_read_exactly(true, seed):
    assert check(true, cases=20_000, seed=seed).verdict == "survived"


@pytest.mark.parametrize("true", NEVER_REFUTED, ids=lambda claim: claim.name)
def test_what_we_cannot_see_into_refutes_no_true_claim(true, seed):
    result = check(true, seed=seed)
    assert result.verdict == "survived" or (result.verdict == "undecided" and "accuracy=" in result.reason), result


@pytest.mark.parametrize("false", PROVED_FALSE, ids=lambda claim: claim.name)
def test_everyday_code_is_batched_and_proved(false, seed):
    result = check(false, seed=seed)
    assert (result.evidence, result.path) == ("proof", "batched"), result
    assert not false(**result.witness)


@pytest.mark.parametrize(
    ("false", "advice"), list(zip(NEVER_SURVIVING, ["accuracy=", "strict", "expectation", "pinv"], strict=True))
)
def test_what_cannot_be_told_does_not_survive(false, advice, seed):
    result = check(false, cases=min(false.cases or 3000, 3000), seed=seed)
    assert result.verdict in ("undecided", "refuted") and advice in result.reason, result
