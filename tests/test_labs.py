import descent_lab as lab
import numpy as np
import pytest
from numpy.testing import assert_allclose


def test_an_average_is_the_sum_of_its_weights_times_the_past():
    for corrected in (False, True):
        result = lab.averages(bias_correction=corrected)
        assert result.synthetic
        for average in result.averages:
            assert average.weights @ result.values[::-1] == pytest.approx(average.average[-1])
            assert average.moving_window[-1] == pytest.approx(
                result.values[-average.window :].mean()
            )


def test_bias_correction_reproduces_a_constant():
    on, off = (
        lab.averages(values=[40] * 3, betas=[0.98], bias_correction=flag).averages[0]
        for flag in (True, False)
    )
    assert_allclose(on.average, 40)
    assert_allclose(off.average, 40 * (1 - 0.98 ** np.arange(1, 4)))


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n-2\n1200.25",
        "\ufeffTemperature (°C)\r\n1.5\r\n-2\r\n\r\n1200.25\r\n",
        "1,5\n−2\n1.200,25",
        "1,5\n-2\n1\u00a0200,25",
        '"1.5"\n"-2"\n"1,200.25"',
        "1.5\t-2\t1200.25",
        "1.5, -2, 1200.25",
        "1.5,-2,1200.25",
        "1.5 -2 1200.25",
        "High\t\x1f\n1.5\n-2\n1200.25",
        '"1.5",\n"-2",\n"1200.25",',
        "High,\n1.5,\n-2,\n1200.25,",
        "Day\tHigh\n2024-01-01\t1.5 °C\n2024-01-02\t-2 °C\n2024-01-03\t1.20025E+03 °C",
        "$1.50\n-$2.00\n$1,200.25",
    ],
)
def test_pasted_columns_are_read(text):
    assert lab.averages(text=text).values.tolist() == [1.5, -2, 1200.25]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1,234\n5", "Line 1: the comma in '1,234'"),
        ("1.5\n2,5", "Line 2: '2,5' uses another decimal mark"),
        ("1\n#N/A\n3", "Line 2: '#N/A'"),
        ("#N/A\n1\n3", "Line 1: '#N/A'"),
        ("1\t2\n3\t4", "Line 1 has 2 numbers"),
        ("1\n2\nTotal\t3", "Line 3"),
        ("01/02/2024\n02/02/2024", "Line 1"),
        ("High\nabout 1\n2", "Line 2 could be a heading"),
        ("High\nLow", "no numbers"),
        ("1e999\n2", "limit"),
    ],
)
def test_unclear_columns_are_refused_with_the_cause(text, words):
    with pytest.raises(lab.ScenarioError, match=words):
        lab.averages(text=text)


def test_shares_of_minima_match_the_closed_forms():
    result = lab.saddles(dimension=20)
    exact = [0.5, (2 - np.sqrt(2)) / 4, (np.pi - 2 * np.sqrt(2)) / (4 * np.pi)]
    assert_allclose(result.share_of_minima[:3], exact, atol=0.003)
    assert_allclose(result.share_of_minima[3:5], [0.0025, 0.00014], rtol=0.6)
    assert result.eigenvalues.shape[1] == 20
    assert (result.eigenvalues[:, 0] < 0).all()
