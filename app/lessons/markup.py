"""A lesson's Markdown. Raw HTML stays text; `{{...}}` is a figure taken from the run."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ..formula.dialects import Dialect
from ..formula.formula import Formula
from ..formula.mathml import to_mathml
from ..formula.syntax import parse
from ..formula.tokens import tokenize

FIGURE = re.compile(r"\{\{\s*(.+?)\s*\}\}")
_FREE = Dialect("maths", ())


def free_formula(text: str) -> Formula:
    """A formula in which any name may stand."""
    return Formula(text, _FREE, parse(tokenize(text, _FREE, frozenset()).tokens, text), {}, ())


def _read_figure(state: StateInline, silent: bool) -> bool:
    match = FIGURE.match(state.src, state.pos, state.posMax)
    if match:
        if not silent:
            state.push("figure", "", 0).content = match[1]
        state.pos = match.end()
    return bool(match)


def _show_figure(_: Any, tokens: Sequence[Token], index: int, _options: Any, env: Any) -> str:
    expression = tokens[index].content
    value = env["figures"].get(expression, "…")
    return f'<span class="figure" data-figure="{escape(expression)}">{escape(value)}</span>'


def _show_fence(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    if tokens[index].info.strip().lower() != "formula":
        return str(renderer.fence(tokens, index, options, env))
    lines = "".join(to_mathml(free_formula(tokens[index].content)))
    return f'<div class="maths" tabindex="0">{lines}</div>'


MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
MARKDOWN.inline.ruler.before("emphasis", "figure", _read_figure)
MARKDOWN.add_render_rule("figure", _show_figure)
MARKDOWN.add_render_rule("fence", _show_fence)


def render(content: str | list[Token], figures: Mapping[str, str] | None = None) -> str:
    env = {"figures": figures or {}}
    if isinstance(content, str):
        return str(MARKDOWN.renderInline(content, env))
    return str(MARKDOWN.renderer.render(content, MARKDOWN.options, env))
