"""A model's record of what was enrolled and removed by hand, which a later training must respect."""

from pathlib import Path

from engine.core.files import quick_digest
from engine.core.parts import part
from engine.data.examples import Example
from engine.data.names import match_key
from engine.data.options import ImportOptions
from engine.errors import InputError


@part("vessel.origin", by_value=True)
class Origin:
    """Where an enrolled sound is to be found, so that another method can learn it too."""

    path: str
    digest: str
    options: str  # `ImportOptions`, as JSON
    start_s: float | None
    end_s: float | None
    group: str | None

    @classmethod
    def of(cls, example: Example, digest: str) -> "Origin":
        """`digest` is that of the example's file."""
        options = example.options.model_dump_json(exclude_defaults=True)
        return cls(
            str(example.path.absolute()), digest, options, example.start_s, example.end_s, example.group
        )

    def example(self) -> Example:
        """The recording as it was enrolled, without its label."""
        options = ImportOptions.model_validate_json(self.options)
        return Example(
            Path(self.path), self.path, options, group=self.group, start_s=self.start_s, end_s=self.end_s
        )

    def is_at_hand(self) -> bool:
        """Whether the recording is still where it was, and the same."""
        try:
            return quick_digest(Path(self.path)) == self.digest
        except InputError:
            return False


@part("vessel.enrolment", by_value=True)
class Enrolment:
    """One recording that was enrolled as `label`."""

    label: str
    simulated: bool
    origin: Origin | None = None  # None where the model alone remembers the sound


@part("vessel.roster", 2, by_value=True)
class Roster:
    enrolments: tuple[Enrolment, ...] = ()
    removed: tuple[str, ...] = ()  # the labels that were removed on purpose
    from_log: tuple[str, ...] = ()  # the labels that were new to the model when a contact was given them

    def with_added(self, enrolments: list[Enrolment]) -> "Roster":
        """A label that is enrolled again no longer counts as removed."""
        names = {match_key(enrolment.label) for enrolment in enrolments}
        return Roster(
            tuple(dict.fromkeys([*self.enrolments, *enrolments])),
            tuple(name for name in self.removed if match_key(name) not in names),
            self.from_log,
        )

    def without(self, label: str) -> "Roster":
        """With `label` recorded as removed, and its enrolments forgotten."""
        kept = tuple(
            enrolment for enrolment in self.enrolments if match_key(enrolment.label) != match_key(label)
        )
        from_log = tuple(name for name in self.from_log if match_key(name) != match_key(label))
        return Roster(kept, (*self.removed, label), from_log)

    def origins_from_log(self, label: str) -> list[Origin | None]:
        """Of all that is enrolled as `label`. It is empty unless the model first learnt that name from a contact."""
        if match_key(label) not in map(match_key, self.from_log):
            return []
        return [each.origin for each in self.enrolments if match_key(each.label) == match_key(label)]
