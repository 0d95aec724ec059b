"""Small things that are remembered between runs: machine profiles and each file's import choices."""

import json
from pathlib import Path
from typing import Any

from engine.data.options import ImportOptions, fold
from engine.errors import InputError, reading
from engine.files import home_folder, replacing
from engine.settings import Settings


def _load(name: str) -> dict[str, Any]:
    path = home_folder() / f"{name}.json"
    with reading(path, "JSON"):
        return json.loads(path.read_text("utf-8")) if path.exists() else {}


def _store(name: str, changes: dict[str, dict[str, Any]]) -> None:
    entries = _load(name) | changes
    with replacing(home_folder() / f"{name}.json") as temporary:
        temporary.write_text(
            json.dumps({k: v for k, v in entries.items() if v}, indent=1, ensure_ascii=False), "utf-8"
        )


def profiles() -> dict[str, dict[str, Any]]:
    return _load("profiles")


def save_profile(name: str, machine: Settings) -> None:
    """Saving an empty machine removes the profile."""
    existing = next((known for known in profiles() if fold(known) == fold(name)), name.strip())
    _store("profiles", {existing: machine.given()})


def saved_profile(name: str) -> dict[str, Any] | None:
    return next((values for known, values in profiles().items() if fold(known) == fold(name)), None)


def profile_values(name: str) -> dict[str, Any]:
    """A saved profile, or one written out as `bpfo=3.58,bpfi=5.42`."""
    if saved := saved_profile(name):
        return saved
    if "=" in name:
        return {fold(key): value for key, _, value in (pair.partition("=") for pair in name.split(","))}
    known = ", ".join(profiles()) or "none yet"
    raise InputError(
        f"There is no machine profile '{name}'. Saved profiles: {known}. See `navdiag profile --help`."
    )


def import_choices(path: Path) -> ImportOptions:
    return ImportOptions.parse(_load("imports").get(str(path.resolve()), {}))


def remember_import(choices: dict[Path, ImportOptions]) -> None:
    _store("imports", {str(path.resolve()): options.given() for path, options in choices.items()})
