"""Exceptions as users should see them: with their own frames, and none of ours."""

import os
import traceback

import numpy as np

from .inputs import InputError

_OURS = os.path.dirname(__file__) + os.sep
_CATALOGUE = os.path.join(_OURS, "catalog", "")
_LIBRARIES = (_OURS, "<frozen", os.path.dirname(np.__path__[0]), os.path.dirname(os.__file__))


def _theirs(error: BaseException) -> list[traceback.FrameSummary]:
    """The frames that are neither the engine's nor those of what it runs on."""
    frames = traceback.extract_tb(error.__traceback__)
    return [f for f in frames if f.filename.startswith(_CATALOGUE) or not f.filename.startswith(_LIBRARIES)]


def users_frames(error: BaseException) -> str:
    return "".join(traceback.format_list(_theirs(error))).rstrip()


def users_line(error: BaseException) -> str:
    """Where the user's code was when this was raised. Empty if none of it was running."""
    frames = _theirs(error)
    return f"line {frames[-1].lineno} of {os.path.basename(frames[-1].filename)}" if frames else ""


def users_account(error: BaseException) -> str:
    """An exception with its notes, and with the user's own frames unless it is one of our messages."""
    if isinstance(error, InputError):
        return "\n".join([str(error), *getattr(error, "__notes__", ())])
    return ("".join(traceback.format_exception_only(error)) + users_frames(error)).rstrip()
