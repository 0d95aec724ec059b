"""The network task and its pipeline."""

from engine.condition.events import EventRule
from engine.messages import Message
from engine.model.roles import HEALTHY_ROLE
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.pipeline import TablePipeline
from engine.simulation.simulation import Simulation
from engine.tasks.network.auto.method import AUTO
from engine.tasks.network.figures.research import research_figures
from engine.tasks.network.paper import PAPER_METHODS
from engine.tasks.network.simulator import LogSettings, LogSimulator, simulate

TASK = Task(
    name="network",
    kind=TaskKind.LOG,
    invitation=Message(
        "Drop a log here, or a folder of exports: CSV, Excel or Parquet. Its incidents are found with no labels."
    ),
    methods=(AUTO, *PAPER_METHODS),
    roles=(HEALTHY_ROLE,),
    simulation=Simulation(simulate, LogSettings, smallest_size=2400, generator=LogSimulator),
    # Up to 2% of healthy rows are flagged by design, so they are soon forgotten. The next row may be long in coming.
    event_rule=EventRule(needed=3, patience=4, steady_windows=3, naming_windows=1),
)
PIPELINE = TablePipeline(TASK, research_figures)
