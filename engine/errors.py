"""The errors that a user is meant to read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(Exception):
    """Bad input. The message names the file, the cause and, where there is one, the remedy."""

    @property
    def for_window(self) -> str:
        """The message without its hints on command-line options."""
        return re.sub(r" \(--(?:[^()]|\([^()]*\))*\)", "", str(self))


class ChoiceNeeded(InputError):
    """The file can be read once the user has made an import choice, such as its sample rate."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


class LoneLabel(InputError):
    """Training can go on once the user has said what the data's only label, or the lack of one, means."""

    def __init__(self, message: str, label: str, fault_role: str, unlabelled: int) -> None:
        super().__init__(message)
        self.label = label
        self.fault_role = fault_role  # the role to give the label if it is not healthy
        self.unlabelled = unlabelled  # how many rows or recordings have no label


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into an error that names the file."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file. Check the name and the folder.") from error
    except PermissionError as error:
        raise InputError(f"{path}: you have no permission to read this file.") from error
    except Exception as error:  # parsers raise nearly every built-in type on garbled bytes
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:160].rstrip(".")
        raise InputError(f"{path}: the file is damaged, or is not {kind} ({cause}).") from error
