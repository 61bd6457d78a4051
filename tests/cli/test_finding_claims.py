"""No claim is skipped, none is judged on the wrong code, and nothing is lost."""

import json
import os
import runpy
from pathlib import Path

import pytest

from theorems import check
from theorems.cli import main

HELD = """
import pytest

def below(limit):
    return claim(x=spaces.real(low=0, high=2))(lambda x: le(x, limit))

LISTED = [below(1), below(3)]
TABLE = {"low": below(0.5)}
for k in (1, 3):
    @claim(x=spaces.real(low=0, high=2))
    def looped(x, k=k):
        return le(x, k)

class Bounds:
    limit = 1.5

    @claim(x=spaces.real(low=0, high=2))
    def method(self, x):
        return le(x, self.limit)

    @staticmethod
    @claim(x=spaces.real(low=0, high=2))
    def static(x):
        return le(x, 1)

@pytest.mark.parametrize("limit", [1, 3])
@claim(x=spaces.real(low=0, high=2))
def each(x, limit):
    return le(x, limit)
"""
SURVIVING = {"LISTED[1]", "looped", "each[3]"}
REFUTED = {"LISTED[0]", "TABLE[low]", "looped[0]", "Bounds.method", "Bounds.static", "each[1]"}


def verdicts(run, *arguments):
    results = json.loads(run("check", *arguments, "--cases", "200", "--json", "-")[1])["results"]
    return [(result["name"], result["verdict"]) for result in results]


def test_every_claim_is_checked_under_its_own_name_and_has_its_own_witness(write, run, witnesses):
    found = verdicts(run, write(HELD))
    assert sorted(found) == sorted([(name, "survived") for name in SURVIVING] + [(name, "refuted") for name in REFUTED])
    assert [run("recheck", str(path))[0] for path in witnesses.iterdir()] == [0] * len(REFUTED)
    assert verdicts(run, "mine.py::TABLE[low]") == [("TABLE[low]", "refuted")]


def test_pytest_finds_the_same(pytester):
    pytester.makepyfile(test_held="from theorems import claim, le, spaces\n" + HELD)
    pytester.runpytest_inprocess().assert_outcomes(passed=len(SURVIVING), failed=len(REFUTED))


def test_but_leaves_the_claims_that_a_test_is_given_to_that_test(pytester):
    pytester.makepyfile("""
        import pytest
        from theorems import check, claim, le, spaces

        def below(limit):
            return claim(x=spaces.real())(lambda x: le(x, limit))

        FALSE = {"one": below(1)}

        @pytest.mark.parametrize("false", [below(2), *FALSE.values()])
        def test_refuted(false):
            assert check(false).verdict == "refuted"
    """)
    pytester.runpytest_inprocess().assert_outcomes(passed=2)


def test_the_witnesses_of_a_factorys_claims_are_told_apart(write, run, witnesses):
    source = """
    def below(limit):
        @claim(x=spaces.integers(0, 99))
        def bounded(x):
            return le(x, limit)
        return bounded

    CLAIMS = [below(limit) for limit in (5, 50, 20)]
    """
    results = [check(each) for each in runpy.run_path(str(Path(write(source)).resolve()))["CLAIMS"]]
    assert len({result.saved for result in results}) == 3
    for i, result in enumerate(results):
        status, out, _ = run("recheck", str(result.saved))
        assert status == 0 and f"CLAIMS[{i}]" in out


def test_any_claim_reaches_its_worker(write, run):
    source = """
    from hypothesis import strategies as st

    FILE = open(__file__)

    @claim(x=st.floats(allow_nan=False, allow_infinity=False))
    def floats(x):
        return le(x, abs(x))

    @claim(x=spaces.real())
    def uncopyable(x):
        return le(x, FILE.readable())

    @claim(n=st.integers(10**5000, 10**5001))
    def long(n):
        return le(n, 10**5000)
    """
    status, out, _ = run("check", write(source), "--cases", "100", "--json", "out.json", "--html", "out.html")
    assert status == 1 and "floats: survived" in out and "uncopyable: refuted" in out and "long: refuted (proof)" in out


def test_a_body_imports_the_helper_beside_its_own_file(write, run):
    source = """
    import helper

    @claim(x=spaces.positive())
    def at_the_top(x):
        return le(0, helper.sign() * x)

    @claim(x=spaces.positive())
    def in_the_body(x):
        import helper
        return le(0, helper.sign() * x)
    """
    for folder, sign in ("my-packages", 1), ("other", -1):
        write(source, f"{folder}/claims.py")
        Path(folder, "helper.py").write_text(f"import functools\n@functools.cache\ndef sign(): return {sign}")
    assert [verdict for _, verdict in verdicts(run, ".")] == ["survived"] * 2 + ["refuted"] * 2


def test_a_folder_check_runs_no_file_that_only_mentions_the_package(write, run):
    write("@claim(x=spaces.real())\ndef same(x): return le(x, x)")
    Path("script.py").write_text("# claims about theorems\n'''\nimport theorems\n'''\nopen('ran', 'w')")
    assert verdicts(run, ".") == [("same", "survived")] and not Path("ran").exists()


@pytest.mark.parametrize("option", ["--json", "--html"])
def test_a_report_replaces_only_a_report_of_its_kind(option, write, run):
    arguments = "check", write("@claim()\ndef one(): return le(0, 1)"), option, "report"
    assert [run(*arguments)[0] for _ in range(2)] == [0, 0]
    assert run(*arguments[:2], {"--json": "--html", "--html": "--json"}[option], "report")[0] == 2
    Path("report").write_text('{"cells": []}')
    status, _, err = run(*arguments)
    assert status == 2 and "something else" in err and Path("report").read_text() == '{"cells": []}'


def test_a_write_that_fails_half_way_loses_nothing(write, monkeypatch):
    arguments = ["check", write("@claim()\ndef one(): return le(0, 1)"), "--json", "report.json"]
    main(arguments)
    before = Path("report.json").read_text()

    def half(path, text, **options):
        path.write_bytes(text[:10].encode())
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_text", half)
    assert main(arguments) == 2
    assert Path("report.json").read_text() == before and not [name for name in os.listdir() if name.endswith(".tmp")]
