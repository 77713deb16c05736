"""Reading lesson files. Every mistake names its file and line."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from markdown_it.token import Token

from ..formula.errors import FormulaError, suggest
from ..scenario.inputs import Input, Location, ScenarioError
from .markup import FIGURE, MARKDOWN, free_formula
from .model import SECTIONS, Challenge, Experiment, Front, Lesson, LessonError, Option

COURSE = Path(__file__).parent / "course"
MOST_BYTES = 1_000_000
_MOST_DEPTH = 12
_FRONT = re.compile(r"\A(\s*)---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.S)
_OPTION = re.compile(r"\[([ xX]?)\]\s+(.+)", re.S)
Part = TypeVar("Part", bound=Input)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[Location, int] = {(): 1}
        self._seen: set[yaml.Node] = set()

    def fail(self, line: int, message: str) -> LessonError:
        return LessonError(self.path, line, message)

    def text(self) -> str:
        if self.path.stat().st_size > MOST_BYTES:
            raise self.fail(1, f"A lesson may have {MOST_BYTES:,} bytes.")
        try:
            return self.path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise self.fail(
                error.object.count(b"\n", 0, error.start) + 1,
                "This is not UTF-8. Save the file as UTF-8.",
            ) from None

    def _plain(self, node: yaml.Node, at: Location, first_line: int) -> Any:
        """Scalars stay text for the models to read, so YAML never guesses that `no` is false."""
        line = self.lines.setdefault(at, first_line + node.start_mark.line)
        if node in self._seen or len(at) > _MOST_DEPTH:
            raise self.fail(
                line, "Write this value out: aliases and deep nesting are not supported."
            )
        self._seen.add(node)
        if isinstance(node, yaml.ScalarNode):
            return None if node.value in ("null", "~") and not node.style else node.value
        if isinstance(node, yaml.SequenceNode):
            return [
                self._plain(item, (*at, index), first_line) for index, item in enumerate(node.value)
            ]
        fields: dict[str, Any] = {}
        for key, value in node.value:
            line = first_line + key.start_mark.line
            if not isinstance(key.value, str):
                raise self.fail(line, "Put quotes around text that begins with {{.")
            if key.value in fields:
                raise self.fail(line, f"'{key.value}' is given twice.")
            self.lines[*at, key.value] = line
            fields[key.value] = self._plain(value, (*at, key.value), first_line)
        return fields

    def block(self, model: type[Part], text: str, first_line: int, key: str | int) -> Part:
        self.lines[key,] = first_line
        try:
            node = yaml.compose(text.replace("\N{NO-BREAK SPACE}", " "), yaml.BaseLoader)
            return model.read(self._plain(node, (key,), first_line) if node else {})
        except yaml.MarkedYAMLError as error:
            line = first_line + (error.problem_mark.line if error.problem_mark else 0)
            raise self.fail(line, f"This is not valid YAML: {error.problem}.") from None
        except (yaml.YAMLError, RecursionError):
            raise self.fail(
                first_line, "This YAML holds a control character, or nests too deeply."
            ) from None
        except ScenarioError as error:
            at: Location = (key, *error.location)
            while at not in self.lines:
                at = at[:-1]
            raise self.fail(self.lines[at], str(error)) from None

    def sections(self, tokens: list[Token]) -> dict[str, list[Token]]:
        sections: dict[str, list[Token]] = {}
        remaining = iter(tokens)
        for token in remaining:
            if token.type == "heading_open" and token.tag == "h2":
                heading, _ = next(remaining).content.strip(), next(remaining)
                if heading.lower() not in SECTIONS or heading.lower() in sections:
                    raise self.fail(
                        _line(token),
                        f"Unknown or repeated section '{heading}'. {suggest(heading, SECTIONS)}",
                    )
                current = sections[heading.lower()] = []
                self.lines[heading.lower() + " section",] = _line(token)
            elif not sections:
                raise self.fail(_line(token), "The text begins with the heading '## Predict'.")
            else:
                current.append(token)
        for name in SECTIONS:
            if name not in sections:
                raise self.fail(1, f"The section '## {name.title()}' is missing.")
        return sections

    def options(self, tokens: list[Token]) -> list[Option]:
        """Take the list of answers out of the question."""
        lists = [
            at
            for at, token in enumerate(tokens)
            if token.type == "bullet_list_open" and not token.level
        ]
        begin = lists[-1] if lists else len(tokens)
        end = next(
            (
                at
                for at in range(begin, len(tokens))
                if tokens[at].type == "bullet_list_close" and not tokens[at].level
            ),
            begin,
        )
        options = []
        for token in tokens[begin:end]:
            if token.type == "inline":
                if not (match := _OPTION.fullmatch(token.content)):
                    raise self.fail(
                        _line(token), "An answer begins with '- [ ]', or '- [x]' if it is right."
                    )
                options.append(Option(match[2], match[1].lower() == "x"))
        if len(options) < 2 or sum(option.right for option in options) != 1:
            line = _line(tokens[begin]) if lists else self.lines["predict section",]
            raise self.fail(
                line, "The question needs a list of answers, exactly one marked '- [x]'."
            )
        del tokens[begin : end + 1]
        return options


def _line(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def _take_blocks(tokens: list[Token], kind: str) -> list[Token]:
    blocks = [
        token for token in tokens if token.type == "fence" and token.info.strip().lower() == kind
    ]
    tokens[:] = [token for token in tokens if all(token is not block for block in blocks)]
    return blocks


def _figures(reader: _Reader, tokens: Iterable[Token]) -> dict[str, int]:
    figures: dict[str, int] = {}
    for token in tokens:
        kind = token.info.strip().lower()
        if kind in ("try", "challenge"):
            raise reader.fail(
                _line(token),
                f"A {kind} block belongs under '## {'Run' if kind == 'try' else 'Challenge'}'.",
            )
        if kind == "formula":
            try:
                free_formula(token.content)
            except FormulaError as error:
                raise reader.fail(
                    _line(token) + 1 + token.content.count("\n", 0, error.span[0]), error.message
                ) from None
        line = _line(token)
        for child in token.children or ():
            line += child.type in ("softbreak", "hardbreak")
            if child.type == "figure":
                figures.setdefault(child.content, line)
    return figures


def load(path: Path) -> Lesson:
    reader = _Reader(path)
    text = reader.text()
    if not (match := _FRONT.match(text)):
        raise reader.fail(1, "A lesson begins with its settings, between two lines of ---.")
    front = reader.block(Front, match[2], match[1].count("\n") + 2, "front")
    if not (front.scenario or front.averages or front.saddles):
        raise reader.fail(2, "Give a scenario, or the settings of a lab (averages or saddles).")
    # Blank lines stand in for the settings, so that line numbers stay true.
    sections = reader.sections(MARKDOWN.parse("\n" * match[0].count("\n") + text[match.end() :]))
    tries, challenges = (
        _take_blocks(sections["run"], "try"),
        _take_blocks(sections["challenge"], "challenge"),
    )
    figures = _figures(reader, (token for tokens in sections.values() for token in tokens))
    if not tries:
        raise reader.fail(
            reader.lines["run section",], "This section needs at least one ```try block."
        )
    if len(challenges) != 1:
        raise reader.fail(
            reader.lines["challenge section",], "This section needs exactly one ```challenge block."
        )
    experiments = [
        reader.block(Experiment, block.content, _line(block) + 1, at)
        for at, block in enumerate(tries)
    ]
    challenge = reader.block(
        Challenge, challenges[0].content, _line(challenges[0]) + 1, "challenge"
    )
    groups = [((at, "claims"), each.claims) for at, each in enumerate(experiments)] + [
        (("challenge", "goals"), challenge.goals)
    ]
    for at, claims in groups:
        for index, claim in enumerate(claims):
            for expression in FIGURE.findall(claim.say):
                figures.setdefault(expression, reader.lines[*at, index, "say"])
    name = (
        re.sub(r"[\W_]+", "-", re.sub(r"^\d+[-_ .]+", "", path.stem).lower()).strip("-") or "lesson"
    )
    return Lesson(
        name,
        path,
        front,
        sections,
        reader.options(sections["predict"]),
        experiments,
        challenge,
        figures,
        reader.lines,
    )


def lesson_files(folder: Path) -> list[Path]:
    """In the order of their leading numbers."""
    paths = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() == ".md" and path.stem.lower() != "readme" and path.name[0] != "."
    ]
    return sorted(
        paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name)
    )


def load_course(extra: Path | None = None) -> dict[str, Lesson]:
    lessons: dict[str, Lesson] = {}
    for path in [*lesson_files(COURSE), *(lesson_files(extra) if extra else ())]:
        lesson = load(path)
        if lesson.name in lessons:
            raise LessonError(
                path, 1, f"Another lesson is already called '{lesson.name}'. Rename this file."
            )
        lessons[lesson.name] = lesson
    return lessons
