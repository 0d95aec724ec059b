"""The transmitter task: its methods, the labels that mean healthy, and its pipeline."""

from engine.condition.events import EventRule
from engine.messages import Message
from engine.model.interfaces import HEALTHY
from engine.model.spellings import healthy
from engine.model.task import Role, Task, TaskKind
from engine.pipelines.recordings.pipeline import RecordingPipeline
from engine.simulation.simulation import Simulation
from engine.tasks.transmitter import auto, paper
from engine.tasks.transmitter.figures import research
from engine.tasks.transmitter.findings import explain
from engine.tasks.transmitter.simulator import Conditions, TransmitterSimulator, simulate

TASK = Task(
    name="transmitter",
    kind=TaskKind.RECORDINGS,
    invitation=Message(
        "Drop waveform captures here: oscilloscope exports, I/Q files, a folder for each state, or a manifest."
    ),
    methods=(auto.METHOD, *paper.METHODS),
    roles=(
        Role(HEALTHY, Message("Healthy"), healthy("clean, linear, sine, pure sine, undistorted, 无失真")),
    ),
    simulation=Simulation(simulate, Conditions, smallest_size=3, generator=TransmitterSimulator),
    takes_complex=True,
    event_rule=EventRule(silence_weight=5),  # a lost carrier is the fault, however brief
)
PIPELINE = RecordingPipeline(TASK, explain, research)
