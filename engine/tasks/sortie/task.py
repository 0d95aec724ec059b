from engine.core.settings import Settings
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.pipeline import TablePipeline
from engine.simulation.simulation import Simulation
from engine.tasks.sortie import auto, paper
from engine.tasks.sortie.figures import research
from engine.tasks.sortie.simulator import DaySimulator, simulate

TASK = Task(
    name="sortie",
    kind=TaskKind.FORECAST,
    invitation="Drop a table here, with a row for each day: its operating indicators and the sorties flown.",
    methods=(auto.METHOD, *paper.METHODS),
    roles=(),
    simulation=Simulation(simulate, Settings, smallest_size=140, generator=DaySimulator),
)
PIPELINE = TablePipeline(TASK, research)
