"""The vessel task: its methods, the labels that mean background, and its pipeline."""

from engine.condition.events import EventRule
from engine.condition.state import State
from engine.core.settings import Settings
from engine.messages import Message
from engine.model.interfaces import HEALTHY
from engine.model.spellings import whole_label
from engine.model.task import Role, Task, TaskKind
from engine.pipelines.recordings.pipeline import RecordingPipeline
from engine.simulation.simulation import Simulation
from engine.tasks.vessel.auto.method import METHOD as AUTO
from engine.tasks.vessel.contacts.findings import SoundMeter, with_contacts_heard
from engine.tasks.vessel.figures.lofar import lofar_row
from engine.tasks.vessel.figures.research import research
from engine.tasks.vessel.findings import explain
from engine.tasks.vessel.paper.methods import METHODS as PAPER_METHODS
from engine.tasks.vessel.simulator import VesselSimulator, simulate

_BACKGROUND = whole_label(
    "background, ambient, no vessel, no vessels, no ship, no ships, no boat, no boats, "
    "背景, 环境噪声, 海况, 无目标, 无船",
    "noise, sound, only, data, recording, site, day, night, sea, ocean, harbour, harbor, port, river, lake, state, "
    "empty, calm, quiet, normal, light, heavy, rain, wind, wave, waves, snow, 噪声, 噪音, 声, 海洋, 级, 雨, 风, 浪",
)
# Weather takes few other words, so that ships called Sea Wind, Ocean Wave or Morning Calm stay ships.
_WEATHER = "(?!sea wind|[0-9])" + whole_label(
    "noise, empty, calm, sea, rain, wind, wave, waves, quiet, normal, 正常", "state, light, heavy, 状态"
)

TASK = Task(
    name="vessel",
    kind=TaskKind.RECORDINGS,
    invitation=Message(
        "Drop hydrophone recordings here: a folder with a subfolder for each vessel, a manifest, or files."
    ),
    methods=(AUTO, *PAPER_METHODS),
    roles=(Role(HEALTHY, Message("Background"), f"{_BACKGROUND}|{_WEATHER}"),),
    simulation=Simulation(simulate, Settings, smallest_size=2, generator=VesselSimulator),
    event_rule=EventRule(needed=3, patience=10, steady_windows=3, naming_windows=3, rare_names_yield=True),
    instrument=SoundMeter(),
    has_contacts=True,
    running_lines=lofar_row,
    named_state=State.WATCH,
    lone_class_is_healthy=False,
    healthy_label="background",
    keeps_enrolments=True,
)
PIPELINE = RecordingPipeline(TASK, explain, research, with_contacts_heard)
