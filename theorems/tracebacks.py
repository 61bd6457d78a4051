"""Exceptions as users should see them: with their own frames, and none of ours."""

import os
import traceback

import numpy as np

from .inputs import InputError


def users_frames(error: BaseException) -> str:
    """The part of a traceback that is neither this package's nor that of what it runs on."""
    ours = os.path.dirname(__file__) + os.sep
    frames = traceback.extract_tb(error.__traceback__)
    library = (ours, "<frozen", os.path.dirname(np.__path__[0]), os.path.dirname(os.__file__))
    theirs = [frame for frame in frames if not frame.filename.startswith(library)]
    return "".join(traceback.format_list(theirs)).rstrip()


def users_account(error: BaseException) -> str:
    """An exception with its notes, and with the user's own frames unless it is one of our messages."""
    if isinstance(error, InputError):
        return "\n".join([str(error), *getattr(error, "__notes__", ())])
    return ("".join(traceback.format_exception_only(error)) + users_frames(error)).rstrip()
