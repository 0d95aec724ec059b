"""The sortie task and its pipeline."""

from engine.core.settings import Settings
from engine.messages import Message
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.pipeline import TablePipeline
from engine.simulation.simulation import Simulation
from engine.tasks.sortie.auto.method import AUTO
from engine.tasks.sortie.figures.research import research_figures
from engine.tasks.sortie.paper import PAPER_METHODS
from engine.tasks.sortie.simulator import DaySimulator, simulate

TASK = Task(
    name="sortie",
    kind=TaskKind.FORECAST,
    invitation=Message(
        "Drop a table here, with a row for each day: its operating indicators and the sorties flown."
    ),
    methods=(AUTO, *PAPER_METHODS),
    roles=(),
    simulation=Simulation(simulate, Settings, smallest_size=140, generator=DaySimulator),
)
PIPELINE = TablePipeline(TASK, research_figures)
