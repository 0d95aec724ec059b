from engine.core.settings import Settings
from engine.model.roles import HEALTHY_ROLE
from engine.model.spellings import bearing_fault
from engine.model.task import Role, Task, TaskKind
from engine.pipelines.recordings.pipeline import RecordingPipeline
from engine.simulation.simulation import Simulation
from engine.tasks.bearing import auto, paper
from engine.tasks.bearing.explanation import explain
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.research import research
from engine.tasks.bearing.simulator import BearingSimulator, simulate
from engine.tasks.bearing.tachometer import is_tachometer

TASK = Task(
    name="bearing",
    kind=TaskKind.RECORDINGS,
    invitation="Drop accelerometer recordings here: files, a folder with a subfolder for each label, or a manifest.",
    methods=(auto.METHOD, *paper.METHODS),
    roles=(
        HEALTHY_ROLE,
        Role(
            "inner", "Inner race", bearing_fault("inner, innerrace, innerring, ir, irf, bpfi, ib, 内圈, 内环")
        ),
        Role(
            "outer", "Outer race", bearing_fault("outer, outerrace, outerring, or, orf, bpfo, ob, 外圈, 外环")
        ),
        Role(
            "ball",
            "Ball or roller",
            bearing_fault("ball, balls, roller, rolling, element, bsf, bf, 滚动体, 滚珠, 滚子")
            + "|b( [0-9]+)*",
        ),
        Role("cage", "Cage", bearing_fault("cage, ftf, retainer, 保持架")),
    ),
    simulation=Simulation(simulate, Settings, smallest_size=3, generator=BearingSimulator),
    context=Machine,
    is_reference_signal=is_tachometer,
)
PIPELINE = RecordingPipeline(TASK, explain, research)
