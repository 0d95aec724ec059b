"""Training a model, and comparing methods."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from engine.api.model_files import save_model
from engine.api.sources import Data, examples, input_paths
from engine.evaluation.trial import Trial
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines import validation
from engine.pipelines.validation import Recipe, share_settings
from engine.progress import Progress
from engine.tasks.registry import get_pipeline

# How much of the progress bar the opening of the data takes.
OPENING_SHARE_OF_TRAINING = 0.08
OPENING_SHARE_OF_COMPARING = 0.02
OPENING = Message("opening")


def train(
    task: str,
    data: Data,
    method: str | None = None,
    settings: Mapping[str, object] | None = None,
    *,
    seed: int = 0,
    validate: bool = True,
    roles: Mapping[str, str] | None = None,
    keep: Model | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Model:
    """Validate a method by group, then fit it to all the data. One class alone gives a baseline model.

    Args:
        task: The task's name, such as "bearing".
        data: Labelled recordings or tables; see `engine.api`.
        method: The method's name. By default "auto"; `navdiag methods` lists the others.
        settings: The method's settings, by name, as values or as text.
        seed: The same seed and data give the same model.
        validate: False skips the cross-validation, which is most of the work. The model then has no scores.
        roles: What labels mean, such as {"OK": "normal"}, where their spelling does not say.
        keep: For a task that keeps enrolments, a model whose enrolled vessels the new one must know too. By
            default that is the model in `out`. If they cannot be kept, `InputError` is raised.
        out: A file to save the model to. It is checked before the work; `save_model` says what it may hold.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    progress, pipeline = progress or Progress(), get_pipeline(task)
    chosen = pipeline.task.method(method)
    recipe = Recipe(chosen, chosen.settings.parse(settings or {}))
    sources = examples(task, data, **choices)
    path = Path(out) if out else None
    if path:
        from engine.model.file import check_model_output

        check_model_output(path, pipeline.task.name, input_paths(data, sources))

    def fit() -> Model:
        study = pipeline.study(sources, roles or {}, progress.portion(0, OPENING_SHARE_OF_TRAINING, OPENING))
        rest = progress.portion(OPENING_SHARE_OF_TRAINING, 1)
        return validation.train(study, recipe, seed, rest, validate=validate)

    if pipeline.task.keeps_enrolments:
        from engine.tasks.vessel.retraining import retrain

        return retrain(fit, sources, chosen.name, keep, path, progress)
    model = fit()
    if path:
        save_model(model, path)
    return model


def compare(
    task: str,
    data: Data,
    methods: Sequence[str] | Mapping[str, Mapping[str, object]] = (),
    settings: Mapping[str, object] | None = None,
    *,
    seeds: Sequence[int] = (0,),
    roles: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> list[Trial]:
    """Validate several methods on the same folds. There is a trial for each seed and method.

    Args:
        task: The task's name, such as "bearing".
        data: Labelled recordings or tables; see `engine.api`.
        methods: Their names, or a mapping from each name to that method's settings. By default, all of the task's.
        settings: Each goes to every method that has a setting of its name.
        seeds: The whole comparison is repeated for each, on other folds.
        roles: What labels mean, such as {"OK": "normal"}, where their spelling does not say.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    progress, pipeline = progress or Progress(), get_pipeline(task)
    chosen = [pipeline.task.method(name) for name in methods] or pipeline.task.methods
    values_by_method = share_settings(chosen, settings or {})
    if isinstance(methods, Mapping):
        for name, values in methods.items():
            values_by_method[pipeline.task.method(name)] |= values
    recipes = [Recipe(method, method.settings.parse(values)) for method, values in values_by_method.items()]
    sources = examples(task, data, **choices)
    study = pipeline.study(sources, roles or {}, progress.portion(0, OPENING_SHARE_OF_COMPARING, OPENING))
    return validation.compare(study, recipes, seeds, progress.portion(OPENING_SHARE_OF_COMPARING, 1))
