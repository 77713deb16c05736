"""A student with a calculator. She knows only what MathML shows, and no code of the app."""

import operator
import re
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal, localcontext
from xml.etree import ElementTree

PRECISION = Context(prec=100, rounding=ROUND_HALF_UP)
COMPARISONS = {
    "<": operator.lt,
    ">": operator.gt,
    "≤": operator.le,
    "≥": operator.ge,
    "=": operator.eq,
    "≠": operator.ne,
}


def number(text):
    assert re.fullmatch(r"−?(\d+\.?\d*|\.\d+)([eE][−+]?\d+)?", text), text
    return Decimal(text.replace("−", "-"))


def rounds_to(value, shown):
    """Whether `value`, rounded to as many digits as `shown` has, is `shown`."""
    digits = len(number(shown).as_tuple().digits)
    return Context(prec=digits, rounding=ROUND_HALF_UP).plus(value) == number(shown)


def floor(a):
    # A calculator's hidden digits make 1 of 3 * (1/3).
    return Context(prec=80).plus(a).to_integral_value(ROUND_FLOOR)


def series(a, first):
    """The cosine's series from its term in a^0, or the sine's from its term in a^1."""
    with localcontext(prec=300):
        total = term = a if first else Decimal(1)
        for n in range(first + 1, 900, 2):
            term *= -a * a / (n * (n + 1))
            total += term
    return +total


def atan(a):
    if abs(a) > Decimal("1e-3"):
        return 2 * atan(a / (1 + (1 + a * a).sqrt()))
    return a and sum((-1) ** n * a ** (2 * n + 1) / (2 * n + 1) for n in range(20))


def atan2(y, x):
    return 2 * atan(y / ((x * x + y * y).sqrt() + x))


KEYS = {
    "|": abs,
    "⌊": floor,
    "⌈": lambda a: -floor(-a),
    "(": lambda a: a,
    "sign": lambda a: Decimal((a > 0) - (a < 0)),
    "min": min,
    "max": max,
    "clip": lambda a, low, high: sorted((a, low, high))[1],
    "relu": lambda a: (a + abs(a)) / 2,
    "mod": lambda a, b: a - b * floor(a / b),
    "pow": operator.pow,
    "square": lambda a: a**2,
    "hypot": lambda a, b: (a**2 + b**2).sqrt(),
    "exp": Decimal.exp,
    "expm1": lambda a: a.exp() - 1,
    "ln": Decimal.ln,
    "log1p": lambda a: (a + 1).ln(),
    "log2": lambda a: a.log10() / Decimal(2).log10(),
    "log10": Decimal.log10,
    "sigmoid": lambda a: a.exp() / (a.exp() + 1),
    "softplus": lambda a: (a.exp() + 1).ln(),
    "sin": lambda a: series(a, 1),
    "cos": lambda a: series(a, 0),
    "tan": lambda a: series(a, 1) / series(a, 0),
    "atan": atan,
    "atan2": atan2,
    "asin": lambda a: atan2(a, (1 - a * a).sqrt()),
    "acos": lambda a: 2 * atan(Decimal(1)) - atan2(a, (1 - a * a).sqrt()),
    "sinh": lambda a: (a.exp() - 1 / a.exp()) / 2,
    "cosh": lambda a: (a.exp() + 1 / a.exp()) / 2,
    "tanh": lambda a: ((2 * a).exp() - 1) / ((2 * a).exp() + 1),
}


def visible(nodes):
    """The marks from left to right. A row groups nothing for the eye, so it is opened."""
    for node in nodes:
        if node.tag in ("math", "mrow"):
            yield from visible(node)
        elif node.tag in ("mo", "mi"):
            yield node.text
        elif node.tag != "mtext" or node.text != "if\xa0":
            yield node


def read(*nodes):
    reader = Reader(visible(nodes))
    value = reader.comparison()
    assert not reader.marks, f"no operator before {reader.marks[0]}"
    return value


class Reader:
    def __init__(self, marks):
        self.marks = list(marks)

    def take(self, *signs):
        return self.marks.pop(0) if self.marks and self.marks[0] in signs else None

    def comparison(self):
        value = self.sum()
        sign = self.take(*COMPARISONS)
        return Decimal(COMPARISONS[sign](value, self.sum())) if sign else value

    def sum(self):
        value = -self.product() if self.take("−") else self.product()
        while sign := self.take("+", "−"):
            value += self.product() * (1 if sign == "+" else -1)
        return value

    def product(self):
        value = self.factor()
        while self.take("⋅"):
            value *= self.factor()
        return value

    def factor(self):
        mark = self.marks.pop(0)
        if mark == "{":
            (then, test), (otherwise, _) = self.marks.pop(0)
            return read(*(then if read(*test) else otherwise))
        if isinstance(mark, str):
            assert not mark.isalnum() or self.take("("), f"{mark} is not a number"
            arguments = [self.comparison()]
            while self.take(","):
                arguments.append(self.comparison())
            assert self.take(")", "|", "⌋", "⌉")
            return KEYS[mark](*arguments)
        if mark.tag == "mfrac":
            return read(mark[0]) / read(mark[1])
        if mark.tag == "msqrt":
            return read(*mark).sqrt()
        if mark.tag == "msup":
            base = list(visible([mark[0]]))
            bare_number = len(base) == 1 and re.fullmatch(r"[\d.]+", base[0].text or "")
            assert bare_number or base[-1] in (")", "|", "⌋", "⌉") or base[0].tag == "msqrt"
            assert base[0] != "−"
            return read(mark[0]) ** read(mark[1])
        assert not mark.text.startswith("−")
        return number(mark.text)


def calculate(mathml):
    """The value of `<math>` elements that stand side by side."""
    with localcontext(PRECISION):
        return read(*ElementTree.fromstring(f"<all>{mathml}</all>"))
