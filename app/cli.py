"""The `descent-lab` command. Each command imports what it needs, so that help is instant."""

# ruff: noqa: PLC0415

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

import click

from . import __version__

if TYPE_CHECKING:
    from .export.kinds import Kind

_RESULTS = {
    "run": "Race a scenario, and print the scoreboard.",
    "remedies": "For each run that fell short, print one tried change that does better.",
    "surface": "Sample a surface, and print its flat points.",
    "sweep": "Run a scenario over its `axes`, and write the map as JSON.",
    "tune": "Find each optimizer's best dependable rate. Files also hold the sensitivity curves.",
    "league": "Tune the optimizers on every surface, and print their ranks, settings and results.",
    "ensemble": "Repeat a noisy race over many seeds, and print the spread of the final loss.",
    "averages": "Take exponentially weighted averages of a series.",
    "saddles": "Print the share of random flat points that are minima, by dimension.",
}
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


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


def _format_for(kind: "Kind[Any, Any]", output: str | None) -> str | None:
    """None asks for the table."""
    from .export.kinds import RACE, SWEEP
    from .scenario.inputs import ScenarioError

    if not output or output == "-":
        return "json" if output or kind is SWEEP else None
    try:
        return kind.format_of(Path(output))
    except ScenarioError as error:
        if kind is RACE or output.lower().endswith(".gif"):
            raise click.BadParameter(f"{error} Or give --format.", param_hint="--output") from None
        # Scripts rely on these commands writing JSON under any name.
        click.echo(f"Writing JSON to {output}, since its suffix names no other format.", err=True)
        return "json"


def _produce(
    name: str,
    source: IO[bytes],
    output: str | None,
    format: str | None,
    view: str | None,
    sliders: Sequence[str] = (),
) -> None:
    # Loading the libraries makes a great many objects, and next to no garbage.
    gc.set_threshold(1_000_000)
    from .experiments.race import race
    from .export.formats import replay_size
    from .export.kinds import KINDS, RACE
    from .export.summaries import in_full
    from .export.wishes import wishes

    # Python would otherwise spend a fifth of a second at exit, scanning Numba's objects.
    atexit.register(gc.freeze)
    kind = KINDS[name]
    format = format or _format_for(kind, output)
    if not format and (view or sliders):
        raise click.UsageError("--view and --slider shape a file. Name one with -o.")
    with _working(source) as (data, job):
        wanted = wishes(view, sliders)
        write = kind.writer(format, wanted) if format else None
        subject = kind.make(kind.request.read(data), job)
        if kind is RACE and format == "html":
            size = replay_size(subject, wanted, job)
            click.echo(f"The replay takes about {size / 1e6:.2f} MB.", err=True)
        if write:
            content = write(subject, job)
        else:
            table = in_full(race(subject, job) if kind is RACE else subject)
            content = f"{table.text()}\n".encode()
    _write(output or "-", content)


def _result_command(name: str, summary: str) -> click.Command:
    moves = name == "run"
    suffixes = ".png, .svg, .pdf, .html, " + ".gif, .csv, .py, .ipynb, " * moves + "or .json"
    parameters = [
        click.Argument(["source"], metavar="FILE", type=click.File("rb")),
        click.Option(
            ["--output", "-o"],
            type=click.Path(dir_okay=False, allow_dash=True),
            help=f"Write a file instead: {suffixes}. - is standard output.",
        ),
        click.Option(
            ["--format"],
            metavar="NAME",
            help="png, svg, pdf, html, "
            + "gif, csv, numpy, pytorch, notebook, figure, curl, " * moves
            + "or json. Default: by the output's suffix.",
        ),
        click.Option(
            ["--view"],
            metavar="JSON|LINK",
            help='How the file shows it, such as {"theme": "dark"}, or a link whose view to take.',
        ),
    ]
    if moves:
        slider = "A setting that the .html lets its reader move, such as run2.lr. At most twice."
        parameters.append(
            click.Option(["--slider", "sliders"], metavar="PATH", multiple=True, help=slider)
        )
    return click.Command(name, params=parameters, callback=partial(_produce, name), help=summary)


for each in _RESULTS.items():
    main.add_command(_result_command(*each))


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
