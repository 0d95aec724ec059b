"""How a task's folder makes itself known, without loading its heavy libraries before they are needed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.pipelines.pipeline import Pipeline


@dataclass(frozen=True)
class Listing:
    """What is known of a task before it is loaded."""

    name: str
    title: str
    position: int  # in menus, tabs and help
    load: Callable[[], "Pipeline"]


LISTINGS: list[Listing] = []


def listed(name: str, title: str, position: int) -> Callable[[Callable[[], "Pipeline"]], Listing]:
    """List a task. The decorated function imports its `task` module, and returns its pipeline."""

    def add(load: Callable[[], "Pipeline"]) -> Listing:
        LISTINGS.append(Listing(name, title, position, load))
        return LISTINGS[-1]

    return add
