"""Small things that are remembered between runs: machine profiles and each file's import choices."""

from pathlib import Path
from typing import Any

from engine.core.settings import Settings
from engine.data.options import ImportOptions, match_key
from engine.errors import InputError
from engine.workspace.store import default_store


def profiles() -> dict[str, dict[str, Any]]:
    return default_store().section("profiles")


def save_profile(name: str, machine: Settings) -> None:
    """Saving an empty machine removes the profile."""
    existing = next((known for known in profiles() if match_key(known) == match_key(name)), name.strip())
    default_store().put("profiles", {existing: machine.given() or None})


def saved_profile(name: str) -> dict[str, Any] | None:
    return next((values for known, values in profiles().items() if match_key(known) == match_key(name)), None)


def profile_values(name: str) -> dict[str, Any]:
    """A saved profile, or one written out as `bpfo=3.58,bpfi=5.42`."""
    if saved := saved_profile(name):
        return saved
    if "=" in name:
        return {match_key(key): value for key, _, value in (pair.partition("=") for pair in name.split(","))}
    known = ", ".join(profiles()) or "none yet"
    raise InputError(
        f"There is no machine profile '{name}'. Saved profiles: {known}. See `navdiag profile --help`."
    )


def import_choices(path: Path) -> ImportOptions:
    return ImportOptions.parse(default_store().get("imports", default_store().reference(path), {}))


def remember_import(choices: dict[Path, ImportOptions]) -> None:
    store = default_store()
    store.put(
        "imports", {store.reference(path): options.given() or None for path, options in choices.items()}
    )
