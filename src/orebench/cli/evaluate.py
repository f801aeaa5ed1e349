from orebench.cli.arguments import CompetitionFile, EntryName, RehearsedRound
from orebench.referee.errors import UserError


def evaluate(file: CompetitionFile, entry: EntryName, round_name: RehearsedRound = None) -> None:
    """Score the model that train left in an entry, on practice seeds."""
    from orebench.cli.display import Display, say, show_end_of_log
    from orebench.referee.competition import Competition
    from orebench.referee.entry import find_entry
    from orebench.referee.rehearsal import rehearse_evaluation
    from orebench.referee.units import format_score

    competition, found = Competition.read(file), find_entry(entry)
    round_ = competition.round(round_name)
    model = found.submitted_model(round_.name, 0)
    if not (found.builtin or found.problem or model.is_dir()):
        say(f"There is no model in {model}, so model_dir is empty. orebench train makes one.")
    with Display() as display:
        result, folder = rehearse_evaluation(competition, round_, found, display)
    say(f"Files of this evaluation: {folder}")
    if result.status != "scored" or result.forfeited:
        show_end_of_log(folder / ("eval.log" if result.forfeited else "train.log"))
    if result.score is None or result.interval is None:
        raise UserError(f"{result.reason} {result.detail}")
    for domain in result.domains:
        for forfeit in domain.forfeits:
            say(f"Forfeited {len(forfeit.episodes)} episodes. {forfeit.reason} {forfeit.detail}")
        if reached := [f"{step.name} {step.rate:.0%}" for step in domain.milestones if step.rate]:
            say(f"Milestones: {', '.join(reached)}")
    low, high = map(format_score, result.interval)
    say(f'Score in round "{round_.name}": {format_score(result.score)} (95% interval {low} to {high})')
