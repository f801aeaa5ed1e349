import re
import subprocess
import sys
from pathlib import Path

import pytest

ROUND = """
name = "Toy cup"
[[round]]
name = "final"
budget = { samples = 1000, train_time = "10m", eval_time = "5m" }
"""


@pytest.fixture
def doctor(tmp_path):
    (Path(__file__).parent.parent / "referee" / "toy.py").copy_into(tmp_path)

    def run(*domains):
        (tmp_path / "cup.toml").write_text(ROUND + "".join(f"[[round.domain]]\n{each}\n" for each in domains))
        command = [sys.executable, "-m", "orebench.cli", "doctor", *["cup.toml"][: len(domains)]]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def test_without_a_file_it_describes_the_machine(doctor):
    done = doctor()
    assert done.returncode == 0
    assert re.match(r"Cores: \d+\. GPUs", done.stdout)


def test_a_sound_environment_passes_with_its_cost(doctor, tmp_path):
    done = doctor('env = "toy.py:Lamp"\ndemos = { policy = "toy.py:press_lit", episodes = 50 }')
    assert done.returncode == 0, done.stderr
    assert not re.search("warning|problem", done.stdout, re.IGNORECASE)
    for fact in ("8x24 enlarged", "64 bits", "come back exactly", "about 600 frames", "at most 15m 30s"):
        assert fact in done.stdout
    assert sorted(file.name for file in tmp_path.iterdir()) == ["cup.toml", "toy.py"]


def test_every_domains_troubles_are_named_in_one_go(doctor):
    troubles = {
        'env = "toy.py:Lmap"': r'problem +spaces +.*Did you mean "Lamp"',
        'env = "toy.py:NarrowSeeds"': r"problem +spaces +.*seed_bits = 32",
        'env = "toy.py:GlobalDice"\nscale = [0, 1]': r"problem +determinism +.*two copies differ",
        'env = "toy.py:FoldsSeeds"': r"warning +seeds +.*the lowest 32(?s:.*)problem .*no demonstrator",
        'env = "toy.py:Talks"\nfields = ["heat"]\nscale = [0, 1]\nbudget = { samples = 10_000_000_000 }': (
            r"warning +spaces +field 'heat' leaves(?s:.*)warning +round trips +.*'heat'"
            r"(?s:.*)warning +cost +simulating 10,000,000,000 samples"
        ),
    }
    done = doctor(*troubles)
    assert done.returncode == 1
    assert "cannot run here. Problems: 4." in done.stderr
    for report, pattern in zip(done.stdout.split(", domain ")[1:], troubles.values(), strict=True):
        assert re.search(pattern, report), report
