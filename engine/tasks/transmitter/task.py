"""The transmitter task: its methods, the labels that mean healthy, and its pipeline."""

from functools import partial

from engine.condition.events import EventRule
from engine.messages import Message
from engine.model.interfaces import HEALTHY
from engine.model.spellings import healthy
from engine.model.task import Role, Task, TaskKind
from engine.pipelines.recordings.pipeline import RecordingPipeline
from engine.simulation.simulation import Simulation
from engine.tasks.transmitter import auto, paper
from engine.tasks.transmitter.figures import research
from engine.tasks.transmitter.findings.evidence import explain
from engine.tasks.transmitter.findings.instrument import RadioTestSet
from engine.tasks.transmitter.measurements.analysis import DRIVE_NAME
from engine.tasks.transmitter.settings import Radio, radio_of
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
    context=Radio,
    instrument=RadioTestSet(),
    is_reference_name=lambda name: bool(DRIVE_NAME.fullmatch(name)),
    named_reference=lambda context: radio_of(context).drive,
    has_pass_or_fail=True,
    lasting_settings=("channel_bandwidth_hz", "channel_centre_hz", "mask"),
    event_rule=EventRule(silence_weight=5),  # a lost carrier is the fault, however brief
)
PIPELINE = RecordingPipeline(TASK, partial(explain, task=TASK), research)
