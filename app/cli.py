"""The `descent-lab` command. Each command imports what it needs, so that help is instant."""

# ruff: noqa: PLC0415

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import click

from . import __version__

_FORMATS = {
    ".json": "json",
    ".csv": "csv",
    ".html": "html",
    ".gif": "gif",
    ".py": "numpy",
    ".ipynb": "notebook",
}
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_source = click.argument("source", metavar="FILE", type=click.File("rb"))
_output = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="Write the result to this file, or to - for standard output.",
)


def _setting(name: str, **options: Any) -> Callable[[Any], Any]:
    variable = f"DESCENT_LAB_{name.upper().replace('-', '_')}"
    return click.option(
        f"--{name}", envvar=variable, show_envvar=True, show_default=True, **options
    )


@contextmanager
def _working(source: IO[bytes]) -> Iterator[tuple[Any, Any]]:
    """The file's JSON, and a job that shows progress once it has run for half a second."""
    from tqdm import tqdm

    from .scenario.inputs import ScenarioError, read_json
    from .scenario.job import Job

    with tqdm(
        total=1, delay=0.5, leave=False, bar_format="{percentage:3.0f}% {bar} {remaining} left"
    ) as bar:
        try:
            yield (
                read_json(source.read()),
                Job(progress=lambda share: cast(None, bar.update(share - bar.n))),
            )
        except ScenarioError as error:
            raise click.ClickException(str(error)) from None


def _write(output: str, content: bytes) -> None:
    try:
        with click.open_file(output, "wb") as file:
            file.write(content)
    except OSError as error:
        raise click.FileError(output, error.strerror) from None


def _report(
    output: str | None, result: object, rows: list[tuple[object, ...]], notes: Sequence[str] = ()
) -> None:
    from .export.encoding import to_json
    from .export.table import aligned

    if output:
        _write(output, to_json(result))
    else:
        click.echo(aligned(rows))
        if notes:
            click.echo(f"\n{aligned([(note,) for note in notes])}")


@click.group()
@click.version_option(__version__)
def main() -> None:
    """Race optimizers on 2-D surfaces. A FILE is JSON, or - for standard input."""


@main.command()
@_setting("host", default="127.0.0.1", help="0.0.0.0 lets the whole network in.")
@_setting("port", default=8000, type=click.IntRange(1, 65535))
@_setting(
    "workers",
    default=min(max(os.cpu_count() or 2, 2), 4),
    type=click.IntRange(1, 64),
    help="With two or more, one that dies is replaced.",
)
@_setting("lessons", type=_FOLDER, help="A folder of your own lessons.")
@_setting("public-url", help="The address that /join and QR codes give out.")
@_setting("root-path", default="", help="A path prefix that the proxy does not strip.")
@_setting(
    "cors-origins", default="", help="Origins whose pages may call the API, separated by commas."
)
@_setting("access-log", is_flag=True, help="Log every request.")
def serve(
    host: str,
    port: int,
    workers: int,
    lessons: Path | None,
    public_url: str | None,
    root_path: str,
    cors_origins: str,
    access_log: bool,
) -> None:
    """Serve the playground, the lessons and the API."""
    from .web import server
    from .web.settings import Settings

    if public_url and not public_url.startswith(("http://", "https://")):
        raise click.BadParameter("Begin it with http:// or https://.", param_hint="--public-url")
    if lessons:
        _check(lessons, beside_course=True)
    origins = tuple(origin.rstrip("/") for origin in cors_origins.replace(",", " ").split())
    prefix = f"/{root_path.strip('/')}".rstrip("/")
    server.serve(
        Settings(host, port, str(lessons) if lessons else None, public_url, prefix, origins),
        workers,
        access_log,
    )


@main.command()
@_source
@_output
@click.option(
    "--format",
    "kind",
    type=click.Choice([*_FORMATS.values(), "pytorch", "curl"]),
    help="Default: by the output's suffix.",
)
def run(source: IO[bytes], output: str | None, kind: Any) -> None:
    """Race a scenario, and print the scoreboard or write a file."""
    from .experiments.race import race
    from .export import formats, table
    from .runs.plan import prepare
    from .scenario.models import Scenario

    if output and not kind:
        kind = "json" if output == "-" else _FORMATS.get(Path(output).suffix.lower())
        if not kind:
            raise click.BadParameter(
                f"End it in one of {', '.join(_FORMATS)}, or give --format.", param_hint="--output"
            )
    with _working(source) as (data, job):
        plan = prepare(Scenario.read(data))
        content = (
            formats.export(plan, kind, job)
            if kind
            else f"{table.scoreboard(race(plan, job))}\n".encode()
        )
    _write(output or "-", content)


@main.command()
@_source
@_output
def sweep(source: IO[bytes], output: str | None) -> None:
    """Run a scenario over its `axes`, and write the map as JSON."""
    from .experiments import sweep as sweeps
    from .export.encoding import sweep_json

    with _working(source) as (data, job):
        result = sweeps.sweep(sweeps.SweepRequest.read(data), job)
    _write(output or "-", b"".join(sweep_json(result)))


@main.command()
@_source
@_output
def tune(source: IO[bytes], output: str | None) -> None:
    """Find each optimizer's best dependable rate. The JSON also holds the sensitivity curves."""
    from .experiments import tuning
    from .experiments.ladders import exactly, written

    with _working(source) as (data, job):
        result = tuning.tune(tuning.TuneRequest.read(data), job)
    rows = [
        (e.label, exactly(e.lr), ", ".join(written(e.params)) or None, e.final_loss, e.message)
        for e in result.evidence
    ]
    _report(output, result, [("Optimizer", "Rate", "Also tuned", "Final loss", "Result"), *rows])


@main.command()
@_source
@_output
def league(source: IO[bytes], output: str | None) -> None:
    """Tune the optimizers on every surface, and print each one's rank, settings and result."""
    from .experiments import league as leagues
    from .experiments.ladders import exactly, written

    with _working(source) as (data, job):
        result = leagues.league(leagues.LeagueRequest.read(data), job)
    rows: list[tuple[object, ...]] = [
        (
            "" if at else fixture.title,
            result.standings[at].label,
            fixture.ranks and fixture.ranks[at],
            exactly(e.lr),
            ", ".join(written(e.params)) or None,
            e.settled_at,
            e.nearby.settled_at,
            e.final_loss,
            "diverges" if e.diverges else "partly luck" * e.lucky,
        )
        for fixture in result.fixtures
        for at, e in enumerate(fixture.results)
    ]
    rows += [
        (
            "" if at else "Mean rank",
            each.label,
            each.mean_rank and f"{each.mean_rank:.2f}",
            *[""] * 6,
        )
        for at, each in enumerate(result.standings)
    ]
    headings = (
        "Surface",
        "Optimizer",
        "Rank",
        "Rate",
        "Also tuned",
        "Settles at",
        "Nearby by",
        "Final loss",
        "",
    )
    notes = [result.terms, *(f"{each.label}. {each.terms}" for each in result.standings)]
    _report(output, result, [headings, *rows], notes)


@main.command()
@_source
@_output
def ensemble(source: IO[bytes], output: str | None) -> None:
    """Repeat a noisy race over many seeds, and print the spread of the final loss."""
    from .experiments import ensemble as ensembles

    with _working(source) as (data, job):
        result = ensembles.ensemble(ensembles.EnsembleRequest.read(data), job)
    rows = [
        (each.label, each.low[-1], each.median[-1], each.high[-1], each.ended_early)
        for each in result.runs
    ]
    _report(output, result, [("Optimizer", "10%", "Median", "90%", "Ended early"), *rows])


def _check(folder: Path, beside_course: bool = False) -> int:
    from .lessons import checks, loader
    from .lessons.model import LessonError

    paths, faults = loader.lesson_files(folder), []
    if not paths:
        raise click.ClickException(f"There are no .md lessons in {folder}.")
    for path in paths:
        try:
            faults += checks.mistakes(loader.load(path))
        except LessonError as error:
            faults.append(error)
    if beside_course and not faults:
        try:
            loader.load_course(folder)
        except LessonError as error:
            faults.append(error)
    if faults:
        click.echo("\n".join(map(str, faults)), err=True)
        sys.exit(1)
    return len(paths)


@main.command()
@click.argument("folder", type=_FOLDER)
def check(folder: Path) -> None:
    """Run the claims and the challenge of every lesson in FOLDER."""
    count = _check(folder)
    click.echo(
        f"{count} lesson{'s' * (count > 1)} checked: "
        "every claim holds, and every challenge can be solved."
    )
