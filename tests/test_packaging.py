import os
import subprocess
import sys
import zipfile

from ruleproof.teach.lesson_files import read_course
from tests.conftest import ROOT


def test_the_wheel_adds_one_import_name_and_carries_the_games(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info/" not in name} == {"ruleproof"}
        page = {each.relative_to(ROOT).as_posix() for each in (ROOT / "ruleproof/web/static").iterdir()}
        assert page and page <= set(wheel.namelist())
        assert "ruleproof/vdm/syntax/grammar.lark" in wheel.namelist()
        wheel.extractall(tmp_path / "site-packages")
    command = [sys.executable, "-m", "ruleproof", "verify", "dots::game", "--set", "width=3"]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site-packages")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Each process would compile the unpacked wheel anew.
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "5,559 states" in done.stdout
    assert "_games/proofs/dots.py" in done.stdout
    environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    command = [sys.executable, "-m", "ruleproof", "learn", "course", "share"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "would accept this wrong result" in done.stdout
    handouts = {(lesson.name, file.name) for lesson in read_course() for file in lesson.handouts}
    assert {file.parts[-2:] for file in tmp_path.glob("course/*/*")} == handouts
