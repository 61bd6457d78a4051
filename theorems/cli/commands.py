"""What each command does."""

import os
import sys
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from functools import reduce
from pathlib import Path

from theorems.declaration import Claim
from theorems.inputs import InputError, positive, whole
from theorems.report import terminal
from theorems.results import Result, recheck, witnesses
from theorems.search import Interrupted
from theorems.shards import choose_seed
from theorems.tracebacks import users_account

from . import targets
from .supervise import Supervisor


def run(options: Namespace) -> int:
    try:
        return {"check": _check, "list": _list, "recheck": _recheck}[options.command](options)
    except BrokenPipeError:  # as in `theorems list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 1
    except Exception as error:
        print(f"theorems: {users_account(error)}", file=sys.stderr)
        return 2


def _check(options: Namespace) -> int:
    supervisor = _supervisor(options)
    outputs = [Path(path) for path in (options.json, options.html) if path not in (None, "-")]
    for path in outputs:
        if path.is_dir() or path.suffix == ".py" or not os.access(path.parent, os.W_OK):
            raise InputError(f"cannot write a report to {path}")
    claims = targets.find(options.targets)
    if options.premises:
        claims = [
            each
            for claim in claims
            for each in (claim, *(replace(claim.without(p), expect="refuted") for p in claim.premises))
        ]
    asked = {id(claim) for claim in claims if options.premises and claim.dropped}
    results: list[Result] = []
    status, printer = 0, terminal.Printer(stderr=options.json == "-", brief=not (options.targets or options.verbose))
    try:
        with closing(supervisor.check(claims)) as outcomes:
            for outcome in outcomes:
                results.append(result := outcome.result)
                if outcome.is_error:
                    printer.error(result)
                    status = 2
                elif id(result.claim) in asked:
                    printer.premise(result)
                else:
                    printer.result(result)
                    status = max(status, int(not result.as_expected))
    except KeyboardInterrupt as interruption:
        if isinstance(interruption, Interrupted):
            results.append(interruption.result)
            printer.result(interruption.result, in_full=True)
        status = 130
    printer.summary(
        [result for result in results if id(result.claim) not in asked], len(claims) - len(results), status == 130
    )
    _write(options, results)
    return status


def _supervisor(options: Namespace) -> Supervisor:
    seconds = None if options.seconds is None else positive(options.seconds, "--seconds")
    timeout = min(30, 10 + (seconds or 30)) if options.timeout is None else positive(options.timeout, "--timeout")
    cases = None if options.cases is None else whole(options.cases, "--cases", 1)
    seed = None if options.seed is None else choose_seed(options.seed)
    return Supervisor(whole(options.workers, "--workers", 1, 512), timeout, cases, seconds, seed)


def _write(options: Namespace, results: list[Result]) -> None:
    from theorems.report.json import document

    if options.json == "-":
        print(document(results))
    elif options.json:
        Path(options.json).write_text(document(results) + "\n", encoding="utf-8")
    if options.html:
        from theorems.report.html import page

        options.html.write_text(
            page(results, of_catalogue=not options.targets), encoding="utf-8", errors="backslashreplace"
        )


def _list(options: Namespace) -> int:
    from theorems.report import listing

    if options.markdown:
        sys.stdout.buffer.write(listing.markdown().encode())
    else:
        listing.show()
    return 0


def _recheck(options: Namespace) -> int:
    saved = witnesses.load(options.file)
    target = options.claim or saved.name
    if not options.claim and saved.file is not None:
        places = [Path(saved.file), *(folder / saved.file for folder in options.file.resolve().parents)]
        target = f"{next((place for place in places if place.is_file()), places[0])}::{saved.name}"
    claims = targets.find([target])
    if len(claims) > 1:
        raise InputError(f"{target} has several claims; name one, as in {target}::{claims[0].name}")
    result = recheck(reduce(Claim.without, saved.without, claims[0]), options.file)
    terminal.Printer().result(result)
    return int(not result.as_expected)
