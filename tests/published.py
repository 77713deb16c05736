"""Test functions of the literature: formula, standard domain, lowest value, and where it is.

The figures are those of Surjanovic and Bingham's Virtual Library of Simulation Experiments and of
Jamil and Yang's survey (2013), to the digits that they are usually quoted with.
"""

from math import pi


def square(half, high=None):
    return [[-half, half]] * 2 if high is None else [[half, high]] * 2


def _shubert(w):
    return " + ".join(f"{i}*cos({i + 1}*{w} + {i})" for i in range(1, 6))


PUBLISHED = {
    "ackley": (
        "20 + e - 20*exp(-0.2*sqrt((x^2 + y^2)/2)) - exp((cos(2*pi*x) + cos(2*pi*y))/2)",
        square(32.768),
        0,
        (0, 0),
    ),
    "bartels conn": ("abs(x^2 + y^2 + x*y) + abs(sin(x)) + abs(cos(y))", square(500), 1, (0, 0)),
    "beale": (
        "(1.5 - x + x*y)^2 + (2.25 - x + x*y^2)^2 + (2.625 - x + x*y^3)^2",
        square(4.5),
        0,
        (3, 0.5),
    ),
    "bohachevsky": (
        "x^2 + 2*y^2 - 0.3*cos(3*pi*x) - 0.4*cos(4*pi*y) + 0.7",
        square(100),
        0,
        (0, 0),
    ),
    "booth": ("(x + 2*y - 7)^2 + (2*x + y - 5)^2", square(10), 0, (1, 3)),
    "branin": (
        "(y - 5.1/(4*pi^2)*x^2 + 5/pi*x - 6)^2 + 10*(1 - 1/(8*pi))*cos(x) + 10",
        [[-5, 10], [0, 15]],
        0.397887,
        (pi, 2.275),
    ),
    "bukin 6": (
        "100*sqrt(abs(y - 0.01*x^2)) + 0.01*abs(x + 10)",
        [[-15, -5], [-3, 3]],
        0,
        (-10, 1),
    ),
    "cross-in-tray": (
        "-0.0001*(abs(sin(x)*sin(y)*exp(abs(100 - sqrt(x^2 + y^2)/pi))) + 1)^0.1",
        square(10),
        -2.06261,
        (1.3494, 1.3494),
    ),
    "dixon-price": ("(x - 1)^2 + 2*(2*y^2 - x)^2", square(10), 0, (1, 2**-0.5)),
    "drop-wave": ("-(1 + cos(12*sqrt(x^2 + y^2)))/(0.5*(x^2 + y^2) + 2)", square(5.12), -1, (0, 0)),
    "easom": ("-cos(x)*cos(y)*exp(-(x - pi)^2 - (y - pi)^2)", square(100), -1, (pi, pi)),
    "eggholder": (
        "-(y + 47)*sin(sqrt(abs(y + x/2 + 47))) - x*sin(sqrt(abs(x - (y + 47))))",
        square(512),
        -959.6407,
        None,
    ),
    "goldstein-price": (
        "(1 + (x + y + 1)^2*(19 - 14*x + 3*x^2 - 14*y + 6*x*y + 3*y^2))"
        "*(30 + (2*x - 3*y)^2*(18 - 32*x + 12*x^2 + 48*y - 36*x*y + 27*y^2))",
        square(2),
        3,
        (0, -1),
    ),
    "griewank": ("(x^2 + y^2)/4000 - cos(x)*cos(y/sqrt(2)) + 1", square(600), 0, (0, 0)),
    "himmelblau": ("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", square(5), 0, (3, 2)),
    "holder table": (
        "-abs(sin(x)*cos(y)*exp(abs(1 - sqrt(x^2 + y^2)/pi)))",
        square(10),
        -19.2085,
        (8.05502, 9.66459),
    ),
    "levy 13": (
        "sin(3*pi*x)^2 + (x - 1)^2*(1 + sin(3*pi*y)^2) + (y - 1)^2*(1 + sin(2*pi*y)^2)",
        square(10),
        0,
        (1, 1),
    ),
    "matyas": ("0.26*(x^2 + y^2) - 0.48*x*y", square(10), 0, (0, 0)),
    "mccormick": (
        "sin(x + y) + (x - y)^2 - 1.5*x + 2.5*y + 1",
        [[-1.5, 4], [-3, 4]],
        -1.9133,
        (-0.54719, -1.54719),
    ),
    "michalewicz": (
        "-sin(x)*sin(x^2/pi)^20 - sin(y)*sin(2*y^2/pi)^20",
        square(0, pi),
        -1.8013,
        (2.2029, 1.5708),
    ),
    "powell badly scaled": (
        "(10000*x*y - 1)^2 + (exp(-x) + exp(-y) - 1.0001)^2",
        square(10),
        0,
        (1.098e-5, 9.106),
    ),
    "qing": ("(x^2 - 1)^2 + (y^2 - 2)^2", square(500), 0, (1, 2**0.5)),
    "wayburn-seader 1": ("(x^6 + y^4 - 17)^2 + (2*x + y - 4)^2", square(500), 0, (1, 2)),
    "rastrigin": ("20 + x^2 + y^2 - 10*cos(2*pi*x) - 10*cos(2*pi*y)", square(5.12), 0, (0, 0)),
    "rosenbrock": ("100*(y - x^2)^2 + (x - 1)^2", square(-5, 10), 0, (1, 1)),
    "schaffer 2": (
        "0.5 + (sin(x^2 - y^2)^2 - 0.5)/(1 + 0.001*(x^2 + y^2))^2",
        square(100),
        0,
        (0, 0),
    ),
    "schaffer 4": (
        "0.5 + (cos(sin(abs(x^2 - y^2)))^2 - 0.5)/(1 + 0.001*(x^2 + y^2))^2",
        square(100),
        0.292579,
        (0, 1.25313),
    ),
    "schwefel": (
        "837.9658 - x*sin(sqrt(abs(x))) - y*sin(sqrt(abs(y)))",
        square(500),
        0,
        (420.9687, 420.9687),
    ),
    "shubert": (f"({_shubert('x')})*({_shubert('y')})", square(10), -186.7309, (-7.0835, 4.858)),
    "six-hump camel": (
        "(4 - 2.1*x^2 + x^4/3)*x^2 + x*y + (4*y^2 - 4)*y^2",
        [[-3, 3], [-2, 2]],
        -1.0316,
        (0.0898, -0.7126),
    ),
    "styblinski-tang": (
        "(x^4 - 16*x^2 + 5*x + y^4 - 16*y^2 + 5*y)/2",
        square(5),
        -78.33233,
        (-2.903534, -2.903534),
    ),
    "three-hump camel": ("2*x^2 - 1.05*x^4 + x^6/6 + x*y + y^2", square(5), 0, (0, 0)),
    "zakharov": ("x^2 + y^2 + (x/2 + y)^2 + (x/2 + y)^4", square(-5, 10), 0, (0, 0)),
}
