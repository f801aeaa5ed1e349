from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orebench.referee.errors import UserError

if TYPE_CHECKING:
    from orebench.referee.stage import Stage


def doctor(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A competition file.")] = None,
) -> None:
    """Check this machine and its sandboxes, and a competition's environments and what they will cost."""
    from orebench.cli.display import say
    from orebench.referee.competition import Competition
    from orebench.referee.machine import describe_machine
    from orebench.referee.sandbox.choosing import SANDBOXES, describe
    from orebench.referee.secret import PRACTICE
    from orebench.referee.stage import set_stage

    competition = Competition.read(file) if file else None
    say(describe_machine())
    for sandbox in SANDBOXES:
        say(f"Sandbox: {describe(sandbox)}")
    if competition:
        stages = (set_stage(competition, round_, PRACTICE, Path()) for round_ in competition.rounds)
        verdicts = [verdict for stage in stages for verdict in _examine(stage)]
        problems, warnings = verdicts.count("problem"), verdicts.count("warning")
        if problems:
            raise UserError(f"{file} cannot run here. Problems: {problems}. Warnings: {warnings}.")
        say(f"\n{file} can run here." + f" Warnings: {warnings}." * bool(warnings))


def _examine(stage: Stage) -> list[str]:
    from orebench.cli.display import say
    from orebench.referee.checks import check_machine
    from orebench.referee.doctor import Examination
    from orebench.referee.units import format_duration

    verdicts: list[str] = []
    recording = 0.0
    for domain in stage.domains:
        for world in domain.worlds:
            role = "domain" if world is domain.worlds[0] else "auxiliary task of domain"
            say(f'\nRound "{stage.round.name}", {role} {domain.index + 1}: {world.settings.env}')
            examination = Examination(stage, domain, world)
            for topic, verdict, text in examination.findings():
                say(f"  {verdict:9}{topic:13}{text}")
                verdicts.append(verdict)
            recording += examination.recording_seconds
    try:
        check_machine(stage)
    except UserError as error:
        say(f"\nProblem: {error}")
        verdicts.append("problem")
    each = format_duration(stage.training_seconds + stage.evaluation_seconds)
    once = f", after up to {format_duration(recording)} of recording" * bool(recording)
    say(f'\nRound "{stage.round.name}" takes at most {each} for each entry{once}.')
    return verdicts
