"""The errors that a user is meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.messages import Message, sentences

LONGEST_CAUSE = 160  # characters of a library's own words


class InputError(Exception):
    """Bad input. Its text names the file, the cause and, where there is one, the remedy.

    `reason` says what is wrong and what to do, `path` is the file that it is about, and `option` is the
    remedy as it is typed on the command line, which the window does not show.
    """

    def __init__(self, reason: str, path: Path | str | None = None, *, option: str = "") -> None:
        super().__init__(reason)
        self.reason, self.path, self.option = reason, path, option

    @property
    def message(self) -> str:
        """The reason, after the name of its file."""
        return Message("{path}: {reason}", path=self.path, reason=self.reason) if self.path else self.reason

    def about(self, path: Path | str) -> "InputError":
        """This error, naming `path` if it names no file yet."""
        return self if self.path else InputError(self.reason, path, option=self.option)

    def __str__(self) -> str:
        hint = Message("On the command line: {option}", option=self.option) if self.option else ""
        return str(sentences(self.message, hint))


class ChoiceNeeded(InputError):
    """The file can be read once the user has made an import choice, such as its sample rate."""

    path: Path


class LoneLabel(InputError):
    """Training can go on once the user has said what the data's only label, or the lack of one, means."""

    def __init__(
        self, reason: str, label: str, fault_role: str, unlabelled: int, *, option: str = ""
    ) -> None:
        super().__init__(reason, option=option)
        self.label = label
        self.fault_role = fault_role  # the role to give the label if it is not healthy
        self.unlabelled = unlabelled  # how many rows or recordings have no label


@contextmanager
def reading_file(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into an error that names the file.

    `kind` is what the file should be, such as `Message("a sound file")`.
    """
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(Message("There is no such file. Check the name and the folder."), path) from error
    except PermissionError as error:
        raise InputError(Message("You have no permission to read this file."), path) from error
    except Exception as error:  # parsers raise nearly every built-in type on garbled bytes
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:LONGEST_CAUSE].rstrip(".")
        reason = Message("The file is damaged, or is not {kind} ({cause}).", kind=kind, cause=cause)
        raise InputError(reason, path) from error
