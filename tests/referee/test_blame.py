"""What goes wrong around an entry is never its verdict, and never goes unrecorded."""

import shutil
from collections import namedtuple

import pytest

from orebench.referee.errors import RefereeError, UserError
from orebench.referee.sandbox.bubblewrap import Bubblewrap
from orebench.referee.sandbox.local import NoSandbox
from orebench.referee.sandbox.selfcheck import failure_of


def test_a_link_that_appears_during_the_run_is_not_followed(arena):
    competition, entry = arena.competition(), arena.entry("e", "note(found=os.listdir())")

    def meddle(update):
        if update.activity.startswith("final: first") and not (entry.folder / "link").is_symlink():
            (entry.folder / "link").symlink_to(competition.path)

    with pytest.raises(RefereeError, match="has become a link"):
        arena.run(competition, arena.entry("first"), entry, watcher=meddle)
    assert not (arena.root / "e.notes").exists()


def test_a_crash_on_a_full_disk_gets_no_verdict(arena, monkeypatch):
    competition, entry = arena.competition(), arena.entry("e", "def train(task, model_dir): raise OSError")

    def fill(update):
        if update.activity.startswith("final: e"):
            monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(0))

    with pytest.raises(RefereeError, match="is full"):
        arena.run(competition, entry, watcher=fill)


def test_a_budget_beyond_the_machine_is_pointed_out(arena):
    said = []
    arena.run(arena.competition(budget={"memory": "900TiB"}), arena.entry("e"), say=said.append)
    assert any("wants 900TiB of memory" in line for line in said)


@pytest.mark.skipif(bool(failure_of(Bubblewrap())), reason="bubblewrap does not work here")
class TestInBubblewrap:
    def test_training_without_a_sandbox_is_on_record_after_a_resume_with_one(self, arena):
        competition, entry = arena.competition(), arena.entry("e")

        def interrupt(update):
            if update.activity.endswith("evaluation"):
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            arena.run(competition, entry, watcher=interrupt)
        assert arena.run(competition, entry, sandbox="bubblewrap")["e"]["sandbox"] == NoSandbox.name

    def test_packages_that_have_gone_missing_are_no_fault_of_the_entry(self, arena, monkeypatch):
        gone = Bubblewrap(packages=arena.root / "deleted")
        monkeypatch.setattr("orebench.referee.run.equip", lambda *_: gone)
        with pytest.raises(RefereeError, match="The sandbox did not start"):
            arena.run(arena.competition(), arena.entry("e"), sandbox="bubblewrap")

    def test_a_dockerfile_does_not_overrule_the_choice_of_sandbox(self, arena):
        (arena.entry("e").folder / "Dockerfile").write_text("FROM scratch")
        with pytest.raises(UserError, match="has a Dockerfile, which bubblewrap cannot run"):
            arena.run(arena.competition(), arena.entry("e"), sandbox="bubblewrap")
