import pytest
from descent_lab.lessons.loader import load_course
from playwright.sync_api import expect

from ..harness import wait_until

COURSE = load_course()
FIELD_LABELS = {"lr": "rate", "batch_size": "batch"}


def play_solution(screen, solution):
    """Enter a solution through the controls that the lesson offers."""
    for path, value in solution.items():
        run, _, setting = path.partition(".")
        owner, name = f"Optimizer {run[-1]}", path.rpartition(".")[2]
        if run == "averages":
            screen.type("Average 1 beta", value[0])
        elif not setting:
            screen.type(path, value)
        elif name == "schedule":
            screen.field(f"{owner} schedule").select_option(value["name"])
            screen.type(f"{owner} gamma", value["params"]["gamma"])
        elif name == "unit":
            screen.field(f"{owner} schedule unit").select_option(value)
        elif name == "rule":
            screen.field(f"{owner} rule").fill(value)
        else:
            screen.type(f"{owner} {FIELD_LABELS.get(name, name)}", value)


@pytest.mark.parametrize("name", COURSE)
def test_a_student_goes_through_the_lesson(visit, name):
    lesson, screen = COURSE[name], visit(path=f"/lessons/{name}", reduced_motion="reduce")
    page = screen.page
    expect(page.locator("#begin-challenge")).to_be_hidden()
    page.locator(".option").first.click()
    expect(page.locator(".option.right")).to_have_count(1)
    for index, experiment in enumerate(lesson.experiments):
        page.locator(".experiment > button").nth(index).click()
        expect(page.locator(".experiment.active [data-holds=true]")).to_have_count(
            len(experiment.claims)
        )
        expect(
            page.locator(".figure:visible", has_text="–").or_(
                page.locator(".figure:visible", has_text="…")
            )
        ).to_have_count(0)
    screen.click("Set up the challenge")
    expect(page.locator("#challenge")).to_have_attribute("data-state", "open")
    play_solution(screen, lesson.challenge.solution)
    expect(page.locator("#challenge-state")).to_have_text("Solved.")
    screen.click("Reset")
    expect(page.locator("#challenge")).to_have_attribute("data-state", "open")
    assert screen.failed == []
    page.get_by_role("link", name="Lessons", exact=True).click()
    expect(page.locator(f"[data-lesson={name}] .status")).to_contain_text("Solved")


def test_figures_and_claims_follow_the_run_into_the_playground(visit):
    screen = visit(path="/lessons/learning-rate")
    screen.page.locator(".option").first.click()
    claim = screen.page.locator(".experiment.active li")
    expect(claim).to_contain_text("step 448")
    screen.type("Optimizer 1 rate", "0.04")
    expect(claim).to_contain_text("step 111. no longer holds")
    screen.page.click("#full")
    expect(screen.field("Surface")).to_be_visible()
    expect(screen.field("Optimizer 1 rate")).to_have_value("0.04")


def test_a_prediction_made_before_the_scripts_have_loaded_counts(browser, server):
    with browser.new_context() as context:
        page, held = context.new_page(), []
        page.route("**/js/playground.js", lambda route: held.append(route))  # noqa: PLW0108
        page.goto(f"{server.lan_url}/lessons/momentum", wait_until="commit")
        page.locator(".option").nth(1).click()
        wait_until(lambda: page.wait_for_timeout(10) or held)
        held[0].continue_()
        expect(page.locator(".option").nth(1)).to_have_attribute("aria-pressed", "true")
        expect(page.locator(".experiment.active [data-holds=true]").first).to_be_visible()


def test_pasted_numbers(visit):
    screen = visit(path="/lessons/weighted-averages")
    screen.page.locator(".option").first.click()
    screen.page.click("summary")
    screen.field("Your own numbers").fill("1,234\n5")
    expect(screen.page.locator("#averages > .problem")).to_contain_text("thousands or decimals")
    screen.field("Your own numbers").fill("High\n1,5\n2,5")
    screen.until(
        lambda: (
            screen.page.evaluate("document.getElementById('averages-series').data?.[0].y")
            == [1.5, 2.5]
        )
    )
