"""A page that shows an organiser what a variant changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import gymnasium

from orebench import kit
from orebench.referee.competition import Round
from orebench.referee.errors import UserError, suggestion
from orebench.referee.report.page import render_page
from orebench.referee.results import RoundRecord
from orebench.referee.secret import Secret
from orebench.referee.stage import variant_of
from orebench.referee.tasks import make_task, voxel_tasks

if TYPE_CHECKING:
    from orebench.worlds.voxel.changes import Changes

_SEEDS = range(4)
_VIEW_SIZE = 256


def _obstacle(round_: Round | RoundRecord) -> str:
    if not (round_.randomize if round_.retrain else round_.variant is not None):
        return "plays the unchanged world, so it has no variant"
    if not _voxel_domains(round_):
        envs = " and ".join(f'"{domain.env}"' for domain in round_.domains)
        return f"plays {envs}, and only the voxel tasks can say what a variant changed"
    return ""


def _voxel_domains(round_: Round | RoundRecord) -> dict[int, str]:
    """Their ids, by index."""
    ids = (domain.env.removeprefix("orebench:") for domain in round_.domains)
    return {index: env for index, env in enumerate(ids) if env in voxel_tasks().values()}


def has_variant_page(round_: Round | RoundRecord) -> bool:
    return not _obstacle(round_)


def choose_round[R: (Round, RoundRecord)](rounds: Sequence[R], name: str | None, source: Path) -> R:
    """The round of that name, or else the first whose variant can be shown."""
    by_name = {round_.name: round_ for round_ in rounds}
    if name is not None and name not in by_name:
        raise UserError(f'{source} has no round "{name}". {suggestion(name, by_name)}')
    candidates = rounds if name is None else [by_name[name]]
    for round_ in filter(has_variant_page, candidates):
        return round_
    raise UserError(" ".join(f'Round "{round_.name}" {_obstacle(round_)}.' for round_ in candidates))


@dataclass(frozen=True)
class Variant:
    env: str
    number: int
    options: dict[str, Any]
    round_name: str | None = None
    hidden: bool = False

    @classmethod
    def of_round(cls, round_: Round | RoundRecord, master: Secret, domain: int | None = None) -> Self:
        """Each domain has its own variant. They count from 1; the default is the first voxel task."""
        envs = _voxel_domains(round_)
        index = min(envs) if domain is None else domain - 1
        if index not in envs:
            raise UserError(f'Round "{round_.name}" has no voxel task as its domain {domain}.')
        number = variant_of(round_, master, index)
        assert number is not None
        hidden = round_.retrain and not (isinstance(round_, RoundRecord) and round_.released)
        return cls(envs[index], number, round_.domains[index].options, round_.name, hidden)

    def write_page(self, file: Path) -> Changes:
        drawn = {"render_mode": "rgb_array", "render_size": _VIEW_SIZE}
        with (
            make_task(self.env, self.options | drawn | {"variant": self.number}) as changed,
            make_task(self.env, self.options | drawn | {"variant": None, "strengths": None}) as unchanged,
        ):
            changes: Changes = changed.get_wrapper_attr("changes")()
            views = {seed: [_first_view(env, seed) for env in (unchanged, changed)] for seed in _SEEDS}
        page = render_page("variant.html", {"variant": self, "views": views, "changes": changes})
        with kit.saving(file) as draft:
            draft.touch(0o600 if self.hidden else 0o666)
            draft.write_text(page, encoding="utf-8")
        return changes


def _first_view(env: gymnasium.Env[Any, Any], seed: int) -> Any:
    env.reset(seed=seed)
    return env.render()
