"""Machine profiles: a speed and a bearing's geometry under a name, which the choice `bearing` refers to."""

from collections.abc import Mapping

from engine.core.settings import Settings
from engine.workspace import memory


def profiles() -> Mapping[str, Mapping[str, float]]:
    """The values of each saved profile, by its name."""
    return memory.profiles()


def save_profile(name: str, values: Mapping[str, object]) -> None:
    """Save a new profile, or change some values of a saved one.

    Args:
        name: The profile's name, in any letter case.
        values: Fields of `Machine`, such as `rpm` and `bpfo`, as numbers or as text. Without any, the profile
            must exist.
    """
    from engine.tasks.bearing.machine import Machine

    earlier = (memory.saved_profile(name) or {}) if values else memory.profile_values(name)
    memory.save_profile(name, Machine.parse({**earlier, **values}))


def remove_profile(name: str) -> None:
    """Forget a profile.

    Args:
        name: That of a saved profile, in any letter case.
    """
    memory.profile_values(name)  # raises if there is none of this name
    memory.save_profile(name, Settings())
