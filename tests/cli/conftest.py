import sys

import pytest

import strategies
from theorems.cli import main


@pytest.fixture
def run(capfd, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setitem(sys.modules, "strategies", strategies)  # restored afterwards

    def run(*arguments):
        status = main(arguments)
        out, err = capfd.readouterr()
        assert "Traceback" not in err
        return status, out, err

    return run
