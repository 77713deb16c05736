import subprocess
from pathlib import Path

import pytest
from descent_lab.lessons.checks import mistakes
from descent_lab.lessons.loader import load
from descent_lab.lessons.model import LessonError

from .harness import COMMAND, Server

LESSON = (Path(__file__).parent / "stored" / "lesson-v1.md").read_text()


def faults(path):
    try:
        return [str(fault) for fault in mistakes(load(path))]
    except LessonError as error:
        return [str(error)]


@pytest.mark.parametrize(
    "content",
    [
        LESSON.encode(),
        LESSON.replace("\n", "\r\n").encode("utf-8-sig"),
        f"\n{LESSON}".rstrip().encode(),
        LESSON.replace("  ", "\u00a0 ").encode(),
    ],
    ids=range(4),
)
def test_a_version_one_lesson_opens_as_people_save_it(tmp_path, content):
    (path := tmp_path / "clipping.md").write_bytes(content)
    assert faults(path) == []


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("title:", "titel:", 3, "Did you mean 'title'"),
        ("version: 1", "version: 2", 2, "version"),
        ("controls: [lr]", "controls: [rl]", 5, "Unknown control"),
        ("surface: bowl", "surface: boul", 7, "Did you mean 'bowl'"),
        ("surface: bowl", "surface: bowl\n  surface: saddle", 8, "twice"),
        ("lr: 0.1,", "lr: fast,", 8, "number"),
        ("  surface", "\tsurface", 7, "not valid YAML"),
        ("- [x] Yes", "- [ ] Yes", 15, "exactly one"),
        ("- [ ] No", "- No", 16, "An answer begins"),
        ("## Explain", "## Explian", 27, "Did you mean 'explain'"),
        ("name: Clipped", "name: Clipped\nset: {run2.lr: 1}", 22, "not a part"),
        ("name: Clipped", "name: Clipped\nset: {run1.rl: 1}", 22, "Unknown field"),
        ("run1.final_loss", "run1.final_los", 23, "Did you mean 'run1.final_loss'"),
        ("diverged == 0", "diverged == 1", 24, "does not hold"),
        ("diverged == 0", "diverged ==", 24, "ends too soon"),
        ("{{run1.lr}}", "{{run1.rl}}", 29, "not measured"),
        ("settled_at < 300", "lr > 0", 37, "solved before"),
        ("{run1.lr: 0.07}", "{run1.lr: 0.2}", 39, "does not hold"),
        ("{run1.lr: 0.07}", "{run1.lr: 0.07, steps: 200}", 40, "may_change"),
    ],
)
def test_a_mistake_names_the_file_and_the_line(tmp_path, old, new, line, words):
    (path := tmp_path / "clipping.md").write_text(LESSON.replace(old, new))
    (fault,) = faults(path)
    assert fault.startswith(f"{path}:{line}: ")
    assert words in fault


def test_an_instructors_lesson_is_served_and_its_html_stays_text(tmp_path):
    (tmp_path / "1 My Lesson.md").write_text(LESSON)
    assert subprocess.run([COMMAND, "check", tmp_path], check=False).returncode == 0
    with Server("--workers", 1, "--lessons", tmp_path) as server:
        assert 'lessons/my-lesson"' in server.client.get("/lessons").text
        page = server.client.get("/lessons/my-lesson").text
    assert "&lt;script&gt;alert(1)" in page
    assert "<b onclick" not in page
    assert 'href="javascript' not in page


def test_check_fails_on_a_false_claim(tmp_path):
    (tmp_path / "bad.md").write_text(LESSON.replace("== 0", "== 1"))
    done = subprocess.run([COMMAND, "check", tmp_path], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "bad.md:24:" in done.stderr


def test_a_challenge_counts_only_on_its_own_terms(post):
    def state(**changes):
        scenario = {
            "surface": {"params": {"condition": 50}},
            "steps": 500,
            "optimizers": [{"name": "gd", "lr": 0.038}],
        }
        return post("lessons/learning-rate/check", {"scenario": scenario | changes})["challenge"]

    assert state() == "solved"
    assert state(optimizers=[{"name": "gd", "lr": 0.02}]) == "open"
    assert state(start=[0, 0]) == state(target=5) == "elsewhere"
