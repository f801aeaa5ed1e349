"""The mistakes in a competition that can be found before the long work."""

from collections.abc import Sequence

from orebench.referee.errors import UserError
from orebench.referee.machine import available_gpus
from orebench.referee.players import named_policy
from orebench.referee.probes import check_repeatable
from orebench.referee.progress import Update, Watcher
from orebench.referee.recording import check_script, check_source
from orebench.referee.scales import check_measurable
from orebench.referee.stage import Domain, Stage
from orebench.referee.world import World


def check_machine(stage: Stage) -> None:
    if (wanted := stage.round.budget.gpus) > (found := len(available_gpus())):
        raise UserError(
            f"{stage.place} has gpus = {wanted}, but this machine has {found}. "
            "Lower it, or use another machine."
        )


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
