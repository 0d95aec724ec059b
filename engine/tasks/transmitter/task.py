from engine.condition.events import EventRule
from engine.simulate.transmitter import Conditions, TransmitterSimulator, simulate
from engine.tasks.spellings import healthy
from engine.tasks.task import HEALTHY, Role, Task
from engine.tasks.transmitter import auto, paper
from engine.tasks.transmitter.explanation import explain
from engine.tasks.transmitter.research import research

TASK = Task(
    name="transmitter",
    invitation="Drop waveform captures here: oscilloscope exports, I/Q files, a folder for each state, or a manifest.",
    methods=(auto.METHOD, *paper.METHODS),
    roles=(Role(HEALTHY, "Healthy", healthy("clean, linear, sine, pure sine, undistorted, 无失真")),),
    simulate=simulate,
    smallest_example=3,
    explain=explain,
    research=research,
    simulator=TransmitterSimulator,
    simulation=Conditions,
    event_rule=EventRule(silence_weight=5),  # a lost carrier is the fault, however brief
)
