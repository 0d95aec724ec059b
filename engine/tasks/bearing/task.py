from engine.simulate.bearing import BearingSimulator, simulate
from engine.tasks.bearing import auto, paper
from engine.tasks.bearing.explanation import explain
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.research import research
from engine.tasks.bearing.tachometer import is_tachometer
from engine.tasks.roles import HEALTHY_ROLE
from engine.tasks.task import Role, Task

TASK = Task(
    name="bearing",
    invitation="Drop accelerometer recordings here: files, a folder with a subfolder for each label, or a manifest.",
    methods=(auto.METHOD, *paper.METHODS),
    roles=(
        HEALTHY_ROLE,
        Role("inner", "Inner race", r"\b(inner\w*|irf?|bpfi|ib)\b|内圈|内环"),
        Role("outer", "Outer race", r"\b(outer\w*|orf?|bpfo|ob)\b|外圈|外环"),
        Role(
            "ball", "Ball or roller", r"\b(ball|roller|rolling|element|bsf|bf)\b|^b( \d+)*$|滚动体|滚珠|滚子"
        ),
        Role("cage", "Cage", r"\b(cage|ftf|retainer)\b|保持架"),
    ),
    simulate=simulate,
    smallest_example=3,
    explain=explain,
    research=research,
    simulator=BearingSimulator,
    context=Machine,
    is_reference_signal=is_tachometer,
)
