from engine.condition.events import EventRule
from engine.simulate.network import LogSettings, LogSimulator, simulate
from engine.tasks.network import auto, paper
from engine.tasks.network.research import research
from engine.tasks.roles import HEALTHY_ROLE
from engine.tasks.task import Task

TASK = Task(
    name="network",
    invitation="Drop a log here: CSV, Excel or Parquet, with a row for each reading. A few labelled rows are enough.",
    methods=(auto.METHOD, *paper.METHODS),
    roles=(HEALTHY_ROLE,),
    simulate=simulate,
    smallest_example=2400,
    research=research,
    simulator=LogSimulator,
    # Up to 2% of healthy rows are flagged by design, so they are soon forgotten. The next row may be long in coming.
    event_rule=EventRule(needed=3, patience=4, naming_windows=1),
    input="tables",
    simulation=LogSettings,
)
