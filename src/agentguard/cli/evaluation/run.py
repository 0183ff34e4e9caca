"""`eval profile`, `eval preflight` and `eval run`: from a frozen set to a sealed folder."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import click

from agentguard.cli.batches import tracking
from agentguard.cli.cases import cases_in
from agentguard.cli.evaluation.bench import laptop_bench
from agentguard.cli.evaluation.run_views import print_checks, print_profile, print_sealed, tell_of_attempt
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.diagnosis.cases.case import Case
from agentguard.errors import ConflictError
from agentguard.evaluation.history import History
from agentguard.evaluation.pipeline.pipeline import Pipeline
from agentguard.evaluation.prediction import Audit, Prediction
from agentguard.evaluation.runner.folder import RunFolder, claimed
from agentguard.evaluation.runner.local import LocalRun, history_checks
from agentguard.evaluation.runner.pinning import corpus_of, pin
from agentguard.evaluation.runner.preflight import Outcome, inspect, require
from agentguard.evaluation.runner.profile import Predictor, Profile, Stages
from agentguard.evaluation.runner.profile_files import MAX_PROFILE_BYTES, profile_text, read_profile
from agentguard.evaluation.sets import open_set
from agentguard.home import Home

_PARTS = ("model", "recovery", "retrieval", "bm25", "vectors", "rerank")
_PAUSED = 130
_PATH = click.Path(path_type=Path)

set_argument = click.argument("set_path", metavar="SET", type=_PATH)
profile_option = click.option(
    "--profile",
    "profile_path",
    type=_PATH,
    metavar="FILE",
    help="From `eval profile`. The default pins this installation and its settings, as they are.",
)
cases_option = click.option(
    "--cases",
    "cases_path",
    metavar="FILE",
    help="From `cases export`: past cases to search, besides the starter cases.",
)


@click.command()
@click.option("--out", type=_PATH, metavar="FILE", help="The file to write.  [default: standard output]")
@click.option(
    "--without",
    type=click.Choice(_PARTS, case_sensitive=False),
    multiple=True,
    help="Switch a part off, to see what it adds. May be repeated.",
)
@click.option(
    "--predictor",
    type=click.Choice([each.value for each in Predictor], case_sensitive=False),
    default=Predictor.PIPELINE.value,
    show_default=True,
    help="`keywords` is a baseline to beat.",
)
@cases_option
@json_option
def profile(
    out: Path | None, without: tuple[str, ...], predictor: str, cases_path: str | None, as_json: bool
) -> None:
    """Pin the code, rule sets, prompts, models, corpus and capabilities that would predict here.

    The language and retrieval models are those that the environment names. The same installation and
    settings always give the same digest, and a set gets one official attempt for each digest.
    """
    retrieves = "retrieval" not in without
    pinned = pin(
        predictor=Predictor(predictor),
        recovery="recovery" not in without,
        model="model" not in without,
        stages=Stages(**{stage: retrieves and stage not in without for stage in Stages.model_fields}),
        own_cases=_cases(cases_path),
    )
    if out:
        if out.exists() and _read(out).digest != pinned.digest:
            raise ConflictError(
                "holds another profile", place=str(out), fix="Remove it, or name another file."
            )
        out.write_text(profile_text(pinned), encoding="utf-8")
    if as_json:
        print_json(pinned.document())
    elif out:
        print_profile(pinned, out)
    else:
        click.echo(profile_text(pinned), nl=False)


@click.command()
@set_argument
@profile_option
@cases_option
@click.option("--official", is_flag=True, help="Also require that the official attempt is still to be had.")
@json_option
def preflight(
    set_path: Path, profile_path: Path | None, cases_path: str | None, official: bool, as_json: bool
) -> None:
    """Check the data, the profile, the models and the sandbox, as `eval run` does first.

    It predicts nothing, and the set's history does not note it.

    Exits 0 if a run could begin, 1 if a check failed, and 2 if the set or the profile cannot be read.
    """
    frozen, cases = open_set(set_path), _cases(cases_path)
    pinned = _read(profile_path) if profile_path else pin(own_cases=cases)
    with laptop_bench() as bench:
        checks = inspect(frozen, pinned, Pipeline(pinned, corpus_of(pinned, cases), bench), cases)
    checks += history_checks(History(frozen, Home.from_environment()), pinned, official=official)
    print_checks(checks, as_json=as_json)
    if any(check.outcome is Outcome.FAILED for check in checks):
        raise click.exceptions.Exit(1)


@click.command()
@set_argument
@click.option("--out", type=_PATH, metavar="DIR", required=True, help="A new folder, or one to resume.")
@click.option(
    "--official",
    is_flag=True,
    help="Spend the one official attempt of this set and profile. Any other run is marked as development.",
)
@profile_option
@cases_option
@click.option("--without-inputs", is_flag=True, help="Leave the set's traces and workspaces out of DIR.")
@json_option
def run(
    set_path: Path,
    out: Path,
    official: bool,
    profile_path: Path | None,
    cases_path: str | None,
    without_inputs: bool,
    as_json: bool,
) -> None:
    """Predict each asset of a frozen set once, score the predictions, and seal it all in DIR.

    Preflight comes first, and if it fails nothing is spent. From then on the set's history lists the
    attempt, even if it is given up. After Ctrl-C or a crash, the same command resumes it.

    Exits 0 once DIR is sealed, whatever the figures; 1 if preflight or the history refused; 2 on bad input;
    3 if a model or the sandbox stopped working; and 130 if it was paused.
    """
    frozen, cases = open_set(set_path), _cases(cases_path)
    history = History(frozen, Home.from_environment())
    with claimed(out) as folder:
        pinned = _profile_for(folder, profile_path, cases)
        attempt = LocalRun(frozen, pinned, folder, history)
        record = attempt.existing(official=official, with_inputs=not without_inputs) if folder.begun else None
        if record and folder.sealed:
            click.echo(f"{click.format_filename(out)} is sealed already, so nothing is predicted.", err=True)
        else:
            with laptop_bench() as bench:
                pipeline = Pipeline(pinned, corpus_of(pinned, cases), bench)
                checks = inspect(frozen, pinned, pipeline, cases)
                checks += () if record else history_checks(history, pinned, official=official)
                require(checks)
                with _pausable() as pause:
                    done, total = attempt.predicted() if record else None, len(frozen.manifest.tested)
                    record = record or attempt.begin(official=official, with_inputs=not without_inputs)
                    tell_of_attempt(record, checks, done=done, total=total)
                    _follow(attempt.predict(record, pipeline, checks), total - (done or 0), pause)
        print_sealed(folder, attempt.seal(record), as_json=as_json)


def _profile_for(folder: RunFolder, path: Path | None, cases: Sequence[Case]) -> Profile:
    if path:
        return _read(path)
    return folder.profile() if folder.begun and not folder.sealed else pin(own_cases=cases)


def _follow(results: Iterator[Prediction | Audit], left: int, pause: Event) -> None:
    with tracking("Predicting", left) as tracker:
        for result in results:
            if isinstance(result, Prediction):
                tracker.advance()
            if result.problem:
                tracker.tell(f"warning: {result.asset}: {result.problem}")
            if pause.is_set():
                tracker.tell("Paused, with nothing lost. The same command resumes it.")
                raise click.exceptions.Exit(_PAUSED)


@contextmanager
def _pausable() -> Iterator[Event]:
    """The first Ctrl-C lets the asset in flight finish, since cutting it short may cost it."""
    pause = Event()

    def ask(number: int, _: object) -> None:
        if pause.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        pause.set()
        click.echo("Pausing after this asset. Another Ctrl-C stops at once, as a crash would.", err=True)

    before = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield pause
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _read(path: Path) -> Profile:
    with path.open("rb") as file:
        return read_profile(file.read(MAX_PROFILE_BYTES + 1), str(path))


def _cases(path: str | None) -> list[Case]:
    return cases_in([path]) if path else []
