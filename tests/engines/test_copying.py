import pytest

from ..links import link, unlink

SCENARIO = {"optimizers": [{"name": "gd", "lr": 0.0123}]}


@pytest.fixture
def share(page):
    page.open("/" + link(SCENARIO, step=1))
    page.drawn()
    page.click("Share")
    # The buttons move when it arrives.
    page.shown(page.QR_CODE)
    return page


def test_copy_link(share):
    share.click("Copy link")
    assert share.share_status() == "Copied."
    pasted = share.paste()
    assert pasted.startswith(share.origin)
    assert unlink(pasted)["scenario"]["optimizers"][0]["lr"] == 0.0123


def test_code_is_copied_at_once_or_by_one_more_click(share):
    share.click("Copy link")
    share.click("NumPy")
    share.field("Code")
    if share.share_status() != "Copied.":
        assert share.share_status() == "Ready. Press “Copy code”."
        assert share.paste() == share.value("Link")
        share.click("Copy code")
    assert share.share_status() == "Copied."
    pasted = share.paste()
    assert pasted == share.value("Code")
    assert "def gradient" in pasted
    assert "0.0123" in pasted


def test_a_field_that_cannot_be_selected_is_still_copied(share):
    share.run("""for (const name of ["focus", "select", "setSelectionRange"])
        HTMLInputElement.prototype[name] = () => {};""")
    share.click("Copy")
    assert share.share_status() == "Copied."
    assert share.paste() == share.value("Embed code")


@pytest.mark.parametrize("answer", [False, True])
def test_it_says_so_when_the_browser_copies_nothing(share, answer):
    share.run("document.execCommand = () => arguments[0]", answer)
    share.click("Copy link")
    assert share.share_status().startswith("Not copied.")
