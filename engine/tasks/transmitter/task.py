from engine.condition.events import EventRule
from engine.simulate.transmitter import Conditions, TransmitterSimulator, simulate
from engine.tasks.roles import HEALTHY_WORDS
from engine.tasks.task import HEALTHY, Role, Task
from engine.tasks.transmitter import auto, paper
from engine.tasks.transmitter.explanation import explain
from engine.tasks.transmitter.research import research

TASK = Task(
    name="transmitter",
    invitation="Drop waveform captures here: oscilloscope exports, I/Q files, a folder for each state, or a manifest.",
    methods=(auto.METHOD, *paper.METHODS),
    roles=(Role(HEALTHY, "Healthy", HEALTHY_WORDS + r"|^(clean|linear|(pure )?sine|undistorted)$"),),
    simulate=simulate,
    smallest_example=3,
    explain=explain,
    research=research,
    simulator=TransmitterSimulator,
    simulation=Conditions,
    event_rule=EventRule(silence_weight=5),  # a lost carrier is the fault, however brief
)
