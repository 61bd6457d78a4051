"""From what a user names to the claims that are meant."""

import difflib
import importlib.util
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from theorems.declaration import Claim
from theorems.inputs import InputError
from theorems.tracebacks import users_account

_NOT_SEARCHED = {"__pycache__", "site-packages", "node_modules", "build", "dist"}
_roots: list[Path] = []  # the folders that files were loaded from


def find(targets: Sequence[str]) -> list[Claim]:
    found = [claim for target in targets for claim in _find(target)] if targets else _catalogue().values()
    return list(dict.fromkeys(found))


def _catalogue() -> Mapping[str, Claim]:
    from theorems import catalog

    return catalog.CLAIMS


def _find(target: str) -> Iterable[Claim]:
    location, _, name = target.partition("::")
    path = Path(location)
    if path.is_dir() and not name:
        claims = [claim for file in _files_with_claims(path) for claim in _own(_load(file), file)]
    elif path.is_file():
        if name:
            return [_named(name, _load(path), f"{path} has no claim")]
        claims = _own(_load(path), path)
    elif name or path.suffix or len(path.parts) > 1:
        raise InputError(f"no such file or folder: {path}")
    else:
        return [_named(target, _catalogue(), "there is no file, folder or catalogue claim")]
    if not claims:
        raise InputError(f"{path} has no claims; decorate a function with @claim(...)")
    return claims


def _named(name: str, claims: Mapping[str, Claim], missing: str) -> Claim:
    if name not in claims:
        nearest = difflib.get_close_matches(name, claims, n=3, cutoff=0.5)
        raise InputError(f"{missing} named {name!r}" + (f"; did you mean {' or '.join(nearest)}?" if nearest else ""))
    return claims[name]


def _files_with_claims(folder: Path) -> list[Path]:
    """Only files that mention the package and claims are run, so a folder may hold scripts of other kinds."""
    files = []
    for root, folders, names in os.walk(folder):
        folders[:] = [
            f for f in folders if not (f.startswith(".") or f in _NOT_SEARCHED or Path(root, f, "pyvenv.cfg").exists())
        ]
        files += [Path(root, name) for name in names if name.endswith(".py") and not name.startswith(".")]
    return [
        file
        for file in sorted(files)
        if b"claim" in (source := file.read_bytes()) and (b"theorems" in source or b"@claim" in source)
    ]


def _own(claims: Mapping[str, Claim], path: Path) -> list[Claim]:
    """As under pytest: those defined in the file, and imported ones under a name that starts with `test_`."""
    return [
        claim for name, claim in claims.items() if name.startswith("test_") or claim.location[0] == str(path.resolve())
    ]


def _load(path: Path) -> dict[str, Claim]:
    path = path.resolve()
    if path.suffix != ".py":
        raise InputError(f"{path.name} is not a Python file")
    root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    _import_from(root)
    name = ".".join(path.relative_to(root).with_suffix("").parts)
    while name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(path):
        name += "_"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            with redirect_stdout(sys.stderr):
                spec.loader.exec_module(sys.modules[name])
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load {path.name}: {users_account(error)}") from None
    claims = {key: value for key, value in vars(sys.modules[name]).items() if isinstance(value, Claim)}
    # One that a function of the file made goes by the name that the file gives it.
    return {key: c if c.is_importable or c.dropped else replace(c, name=key) for key, c in claims.items()}


def _import_from(root: Path) -> None:
    """Put a file's own folder first, as Python does, and forget the modules of the folder before.

    Two folders may each have a `helper.py`. What has been forgotten travels to the workers by value.
    """
    if _roots[-1:] == [root]:
        return
    for name, module in list(sys.modules.items()):
        top, file = name.partition(".")[0], Path(getattr(module, "__file__", None) or "")
        local = any(file.is_relative_to(old / top) or file == old / f"{top}.py" for old in _roots[-1:])
        if (local and top != "theorems" and file.suffix == ".py") or top == "strategies":
            del sys.modules[name]
    sys.path[:] = [str(root), *(folder for folder in sys.path if Path(folder) not in _roots), os.getcwd()]
    _roots.append(root)
