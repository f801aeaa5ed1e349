"""The mistakes in a competition that can be found before the long work."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence

import psutil

from orebench.referee.errors import UserError
from orebench.referee.machine import available_cores, available_gpus
from orebench.referee.players import named_policy
from orebench.referee.probes import check_repeatable
from orebench.referee.progress import Update, Watcher
from orebench.referee.recording import check_script, check_source
from orebench.referee.scales import check_measurable
from orebench.referee.stage import Domain, Stage
from orebench.referee.units import format_size
from orebench.referee.world import World


def check_machine(stage: Stage) -> None:
    if (wanted := stage.round.budget.gpus) > (found := len(available_gpus())):
        raise UserError(
            f"{stage.place} has gpus = {wanted}, but this machine has {found}. "
            "Lower it, or use another machine."
        )


def machine_notices(stage: Stage, jobs: int) -> Iterator[str]:
    """Where the machine has less than the budgets of `jobs` entries."""
    budget, temporary = stage.round.budget, tempfile.gettempdir()
    wants = f'Round "{stage.round.name}" wants'
    for what, each, found in (
        ("cores", budget.cores, len(available_cores())),
        ("GPUs", budget.gpus, len(available_gpus())),
    ):
        if each * jobs > found:
            yield (
                f"{wants} {each * jobs} {what}, and this machine has {found}. "
                "Entries will get less done in their time."
            )
    for what, each, found in (
        ("memory", budget.memory, psutil.virtual_memory().total),
        (f"free disk in {temporary}", budget.disk, shutil.disk_usage(temporary).free),
    ):
        if each * jobs > found:
            yield (
                f"{wants} {format_size(each * jobs)} of {what}, and this machine has {format_size(found)}. "
                "Lower the budget, or an entry that keeps to it may still be stopped."
            )


def picture_notices(stage: Stage) -> Iterator[str]:
    """What `pov` leaves out of the organiser's own environments."""
    for world in (world for domain in stage.domains for world in domain.worlds if not world.is_ours):
        for loss in world.traits.obfuscator.losses() if world.traits.obfuscator else ():
            yield f"{world.settings.env}: {loss}."


def check_demonstrations(stage: Stage, domain: Domain, world: World) -> None:
    check_source(world)
    if world is domain.worlds[0] and len(stage.round.domains) > 1 and not domain.settings.scale:
        check_measurable(world)
        if world.traits.has_demonstrator and not named_policy(world):
            check_script(world)


def check_stages(stages: Sequence[Stage], watcher: Watcher) -> None:
    """The quickest checks come first."""
    worlds = [
        (stage, domain, world) for stage in stages for domain in stage.domains for world in domain.worlds
    ]
    for stage, _, world in worlds:
        check_machine(stage)
        with stage.blaming(world):
            _ = world.named_spec
    activity = "Checking the environments"
    for done, (stage, domain, world) in enumerate(worlds):
        watcher(Update(activity, done / len(worlds), "the first use compiles the simulator"))
        with stage.blaming(world):
            _ = world.traits
            if world.settings.repeatable and not world.is_ours:
                check_repeatable(world)
            check_demonstrations(stage, domain, world)
    watcher(Update(activity, 1, finished=True))
