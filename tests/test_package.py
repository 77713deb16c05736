import shutil
import subprocess
import sys
import zipfile

from .harness import ROOT, Server

SHIPPED = {
    "app": "descent_lab",
    "static": "descent_lab/static",
    "templates": "descent_lab/templates",
}


def test_the_wheel_holds_the_tree_and_races_from_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    for folder in SHIPPED:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        f"{package}/{path.relative_to(source / folder).as_posix()}"
        for folder, package in SHIPPED.items()
        for path in (source / folder).rglob("*")
        if path.is_file() and not path.name.endswith(".d.ts")
    }
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name
    } == expected

    site = tmp_path / "site"
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)
    shutil.rmtree(source)
    log = tmp_path / "log"
    with (
        log.open("w") as stderr,
        Server(
            "--workers",
            1,
            command=(site / "bin" / "descent-lab", "serve"),
            env={"PYTHONPATH": str(site)},
            cwd=tmp_path,
            stderr=stderr,
        ) as server,
    ):
        assert (
            server.client.post("/api/v1/trajectories", json={}).json()["runs"][0]["settled_at"]
            == 62
        )
        assert server.client.get("/lessons/adam").status_code == 200
    assert "Compiling the kernel" in log.read_text()
    assert list(site.rglob("*.nbi"))
