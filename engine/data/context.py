"""What a recording's own file can add to what the user has said of the equipment."""

from abc import abstractmethod
from collections.abc import Mapping

from engine.core.settings import Settings


class StatedContext(Settings):
    """A task's context, parts of which files may state."""

    @abstractmethod
    def missing_from(self, numbers: Mapping[str, float], channel: str) -> dict[str, float]:
        """The settings that are not given here and that a file's `numbers` state for this channel, by name."""
