from engine.condition.events import EventRule
from engine.condition.state import State
from engine.simulate.vessel import VesselSimulator, simulate
from engine.tasks.task import HEALTHY, Role, Task
from engine.tasks.vessel import auto, paper
from engine.tasks.vessel.explanation import explain
from engine.tasks.vessel.research import research

# The whole label must be made of these, so that a ship called Sea Wind Star stays a ship.
_WEATHER = "background|ambient|noise|empty|calm|sea|state|light|heavy|rain|wind|waves?|quiet|normal|no (vessel|ship)s?"

TASK = Task(
    name="vessel",
    invitation="Drop hydrophone recordings here: a folder with a subfolder for each vessel, a manifest, or files.",
    methods=(auto.METHOD, *paper.METHODS),
    roles=(
        Role(
            HEALTHY,
            "Background",
            rf"^(?!\d|sea wind)(({_WEATHER}|\d+) ?)+$|^(background|ambient)\b|背景|环境噪声|海况|无目标|^正常$",
        ),
    ),
    simulate=simulate,
    smallest_example=2,
    explain=explain,
    research=research,
    simulator=VesselSimulator,
    event_rule=EventRule(needed=3, naming_windows=3),
    named_state=State.WATCH,
    lone_class_is_healthy=False,
    healthy_label="background",
)
