"""The Python interface. The command line calls nothing else, and the window calls the same engine.

    from engine import api

    print(api.assess("bearing", "pump.wav", rpm=1780, bearing="pump 3").table())
    model = api.train("bearing", "train.csv")
    print(api.predict(model, "pump.wav", rpm=1780, bearing="pump 3").table("recording"))

Three parameters recur:

    data      A recording, a table, a folder with one subfolder per label, a manifest, or a list of these or of
              what `examples` returned.
    choices   Keywords that say how to read the data: any field of `ImportOptions` (`sample_rate_hz`, `channel`,
              ...), any of the task's context (`rpm`, `bpfo`, ...), `bearing` for a machine profile, any of
              `TableChoices` (`target`, `group`, ...), and `label` for unlabelled data.
    progress  A `Progress`, which is told how far the work is and can cancel it.

Bad input raises `InputError`. Whatever writes a file checks the destination before the work, and replaces only an
earlier output of the same kind.
"""

from engine.api.alarms import (
    acknowledge,
    alarms,
    alarms_json,
    alarms_summary,
    export_alarms,
    shelve,
    unshelve,
)
from engine.api.assessing import assess, assess_one, export_assessments, report_assessments, user_limits
from engine.api.asset_changes import change_asset
from engine.api.asset_files import export_asset, import_asset
from engine.api.asset_reports import report_asset, report_assets
from engine.api.asset_summaries import (
    asset_details,
    overview_json,
    overview_summary,
    readings_summary,
    recorded_summary,
)
from engine.api.assets import (
    add_assets,
    add_note,
    asset_of,
    asset_summary,
    assets,
    get_asset,
    history,
    keep_model,
    measure_again,
    outdated,
    overview,
    point_model,
    propose_assets,
    reading,
    record,
    remove_asset,
    save_asset,
    scan,
    withdraw_note,
)
from engine.api.condition_summaries import assessments_notes, assessments_summary
from engine.api.contacts import (
    alarm_on,
    contacts,
    enrol_contact,
    enrol_contact_in_file,
    find_sound,
    forget_name,
    found_sounds_summary,
    get_contact,
    name_contact,
    set_apart,
    vessels_to_alarm_on,
)
from engine.api.disk import delete_clips, disk_summary, disk_usage, old_clips, set_disk_budget
from engine.api.enrolling import enrol, enrol_in_file, enrolled_names, with_threshold
from engine.api.events import events, events_summary, export_events, report_events, write_events
from engine.api.files import associate, info, simulate
from engine.api.held_out import assess_held_out
from engine.api.incidents import export_incidents, incidents, incidents_summary, report_incidents
from engine.api.inspecting import Inspection, explain, inspect
from engine.api.installation import audio_inputs, exercise
from engine.api.json_summaries import comparison_json, evaluation_json, inspection_json, model_json
from engine.api.machines import (
    bearing_catalogue,
    describe_bearing,
    import_bearings,
    profiles,
    remove_profile,
    save_profile,
)
from engine.api.model_files import load_model, save_model
from engine.api.monitoring import monitor
from engine.api.planning import (
    Plans,
    bounds_summary,
    export_plans,
    plan,
    plans_summary,
    report_briefing,
    with_bounds,
)
from engine.api.predicting import evaluate, predict
from engine.api.reporting import Export, export_predictions, report, report_evaluation
from engine.api.research import research_figures
from engine.api.ship import remove_ship, ship_assets, simulate_ship
from engine.api.sources import Data, examples
from engine.api.spectra import spectrum
from engine.api.summaries import (
    Summary,
    comparison_summary,
    evaluation_summary,
    export_notes,
    export_summary,
    info_summary,
    inspection_summary,
    methods_summary,
    profiles_summary,
    roles_summary,
)
from engine.api.training import compare, train
from engine.api.vessels import as_enrolled, as_opened, examples_to_retrain, interference_chart, keep_enrolled
from engine.api.watches import new_asset, remove_watch, set_watch, watch, watches, watches_summary
from engine.api.withdrawals import restore_reading, withdraw_reading, withdrawn_readings
from engine.condition.alarm import Alarm
from engine.condition.assessment import Assessment
from engine.condition.history import BaselineChoice
from engine.condition.limit import Level, parse_level
from engine.condition.note import Note
from engine.core.formatting import cell_text
from engine.errors import InputError
from engine.figures.types import Grid
from engine.model.model import Model
from engine.pipelines.assessments import Assessments
from engine.pipelines.pipeline import Assessed, Predictions
from engine.progress import Progress
from engine.workspace.alarms.logged import LoggedAlarm, Standing
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.assets.views import (
    AssetProposal,
    AssetSummary,
    History,
    PointSummary,
    Reading,
    Recorded,
)

__all__ = [
    "Alarm", "Assessed", "Assessment", "Assessments", "Asset", "AssetProposal", "AssetSummary",
    "BaselineChoice", "Data", "Export", "Grid", "History", "InputError", "Inspection", "Level", "LoggedAlarm",
    "Model", "Note", "Plans", "Point", "PointSummary", "Predictions", "Progress", "Reading", "Recorded",
    "Standing", "Summary", "acknowledge", "add_assets", "add_note", "alarm_on", "alarms", "alarms_json",
    "alarms_summary", "as_enrolled", "as_opened", "assess", "assess_held_out", "assess_one",
    "assessments_notes", "assessments_summary", "asset_details", "asset_of", "asset_summary", "assets",
    "associate", "audio_inputs", "bearing_catalogue", "bounds_summary", "cell_text", "change_asset",
    "compare", "comparison_json", "comparison_summary", "contacts", "delete_clips", "describe_bearing",
    "disk_summary", "disk_usage", "enrol", "enrol_contact", "enrol_contact_in_file", "enrol_in_file",
    "enrolled_names", "evaluate", "evaluation_json", "evaluation_summary", "events", "events_summary",
    "examples", "examples_to_retrain", "exercise", "explain", "export_alarms", "export_assessments",
    "export_asset", "export_events", "export_incidents", "export_notes", "export_plans", "export_predictions",
    "export_summary", "find_sound", "forget_name", "found_sounds_summary", "get_asset", "get_contact",
    "history", "import_asset", "import_bearings", "incidents", "incidents_summary", "info", "info_summary",
    "inspect", "inspection_json", "inspection_summary", "interference_chart", "keep_enrolled", "keep_model",
    "load_model", "measure_again", "methods_summary", "model_json", "monitor", "name_contact", "new_asset",
    "old_clips", "outdated", "overview", "overview_json", "overview_summary", "parse_level", "plan",
    "plans_summary", "point_model", "predict", "profiles", "profiles_summary", "propose_assets", "reading",
    "readings_summary", "record", "recorded_summary", "remove_asset", "remove_profile", "remove_ship",
    "remove_watch", "report", "report_assessments", "report_asset", "report_assets", "report_briefing",
    "report_evaluation", "report_events", "report_incidents", "research_figures", "restore_reading",
    "roles_summary", "save_asset", "save_model", "save_profile", "scan", "set_apart", "set_disk_budget",
    "set_watch", "shelve", "ship_assets", "simulate", "simulate_ship", "spectrum", "train", "unshelve",
    "user_limits", "vessels_to_alarm_on", "watch", "watches", "watches_summary", "with_bounds",
    "with_threshold", "withdraw_note", "withdraw_reading", "withdrawn_readings", "write_events",
]  # fmt: skip
