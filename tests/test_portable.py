import ctypes
import io
import sys

from theorems import check, claim, le, spaces
from theorems.judge import rounding
from theorems.portable import quoted


def test_a_result_prints_in_any_encoding(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    false = claim(λ=spaces.integers(0, 2))(lambda λ: le(λ, 1))
    print(check(false), false(2), flush=True)
    assert b"\\u03bb = 2" in sys.stdout.buffer.getvalue() and sys.stdout.buffer.getvalue().count(b"2 <= 1") == 2


def test_a_line_to_repeat_has_the_quotes_of_cmd_exe(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert [quoted("my claims.py::a"), quoted(r".theorems\a.json")] == ['"my claims.py::a"', r".theorems\a.json"]


def test_a_c_library_need_not_have_directed_rounding(monkeypatch):
    monkeypatch.setattr(ctypes, "CDLL", lambda name: object())
    monkeypatch.setattr(rounding, "_set_mode", rounding._set_mode.__wrapped__)
    assert rounding.directed_modes.__wrapped__() == ()
