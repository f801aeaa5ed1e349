from orebench.cli.arguments import (
    CompetitionFile,
    EntryName,
    NoSandbox,
    RehearsedDomain,
    RehearsedRound,
    SandboxName,
    wanted_sandbox,
)
from orebench.referee.errors import UserError


def evaluate(
    file: CompetitionFile,
    entry: EntryName,
    round_name: RehearsedRound = None,
    domain: RehearsedDomain = None,
    sandbox: SandboxName = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Score the model that train left in an entry, on practice seeds."""
    from orebench.cli.display import Display, say, show_end_of_log
    from orebench.referee.competition import Competition
    from orebench.referee.entry import find_entry
    from orebench.referee.rehearsal import rehearse_evaluation
    from orebench.referee.units import format_estimate

    competition, found = Competition.read(file), find_entry(entry)
    round_ = competition.round(round_name)
    for index in range(len(round_.domains)):
        model = found.submitted_model(round_.name, index)
        if domain in (None, index + 1) and not (found.builtin or found.problem or model.is_dir()):
            say(f"There is no model in {model}, so model_dir is empty. orebench train makes one.")
    with Display() as display:
        result, folders = rehearse_evaluation(
            competition, round_, found, display, domain=domain, sandbox=wanted_sandbox(sandbox, no_sandbox)
        )
    for played, folder in zip(result.domains, folders, strict=True):
        say(f"Files of this evaluation: {folder}")
        if played.forfeits or result.status != "scored":
            show_end_of_log(folder / ("eval.log" if (folder / "eval.log").exists() else "train.log"))
        if played.score is None or played.interval is None:
            continue
        for forfeit in played.forfeits:
            say(f"Forfeited {len(forfeit.episodes)} episodes. {forfeit.reason} {forfeit.detail}")
        if reached := [f"{step.name} {step.rate:.0%}" for step in played.milestones if step.rate]:
            say(f"Milestones: {', '.join(reached)}")
        if len(round_.domains) > 1:
            say(f"Normalised score on {played.env}: {format_estimate(played.score, played.interval)}")
    if result.score is None or result.interval is None:
        raise UserError(f"{result.reason} {result.detail}")
    if len(result.domains) == len(round_.domains):
        say(f'Score in round "{round_.name}": {format_estimate(result.score, result.interval)}')
