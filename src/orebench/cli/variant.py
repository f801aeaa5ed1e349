from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orebench.referee.errors import UserError

if TYPE_CHECKING:
    from orebench.referee.report.variant import Variant


def variant(
    source: Annotated[
        str,
        typer.Argument(metavar="ENV|DIR|FILE", help="A voxel task, a run's folder or a competition file."),
    ],
    number: Annotated[int | None, typer.Option("--variant", metavar="N", min=0, help="For a task.")] = None,
    strength: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND=X", help="For a task: textures, actions or dynamics, 0 to 1. Repeatable."),
    ] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="For a task, such as actions=discrete. Repeatable."),
    ] = None,
    round_name: Annotated[
        str | None, typer.Option("--round", metavar="NAME", help="The default is the first with a variant.")
    ] = None,
    domain: Annotated[
        int | None, typer.Option(metavar="N", help="Of a round. The default is its first voxel task.")
    ] = None,
    secret: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For a competition file: its master secret.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path("variant.html"),
    force: Annotated[bool, typer.Option("--force", help="Replace the page if it exists.")] = False,
) -> None:
    """Write a page that shows what a variant changed."""
    from orebench.cli.display import say

    path = Path(source)
    # A folder of demonstrations may well have the name of its task.
    if number is not None or not (path.exists() or path.suffix == ".toml"):
        _refuse(
            {"--round": round_name, "--domain": domain, "--secret": secret},
            "goes with a round, not with a task",
        )
        chosen = _of_task(source, number, strength or [], option or [])
    else:
        _refuse({"--strength": strength, "--option": option}, "goes with a task. A round has its own")
        chosen = (_of_run if path.is_dir() else _of_file)(path, round_name, domain, secret)
    if chosen.hidden and (public := _public_folder_of(out, path)):
        raise UserError(f'{public} gets published, and round "{chosen.round_name}" is hidden. Change --out.')
    if out.is_dir():
        raise UserError(f"{out} is a folder. Give --out the name of a file, such as {out / 'variant.html'}.")
    if out.exists(follow_symlinks=False) and not force:
        raise UserError(f"{out} already exists. Choose another --out, or replace it with --force.")
    changes = chosen.write_page(out)
    subject = f'The variant of round "{chosen.round_name}"' if chosen.round_name else f"Variant {number}"
    say(
        f"{subject} changes {len(changes.textures)} textures, {len(changes.actions)} controls and "
        f"{len(changes.dynamics)} numbers of the dynamics in {chosen.env}."
    )
    say(f"Wrote {out}." + " Keep it private until the round is released." * chosen.hidden)


def _refuse(flags: dict[str, object], reason: str) -> None:
    for flag, value in flags.items():
        if value is not None:
            raise UserError(f"{flag} {reason}.")


def _public_folder_of(out: Path, run: Path) -> Path | None:
    """The folder above `out` that this run, or any other, publishes. Links are followed."""
    for folder in (*out.absolute().parents, *(out.parent.resolve() / out.name).parents):
        is_a_runs = folder.name == "public" and folder.with_name("private").is_dir()
        if is_a_runs or folder == (run / "public").resolve():
            return folder
    return None


def _of_task(name: str, number: int | None, strengths: list[str], options: list[str]) -> Variant:
    from orebench.cli.parsing import find_task, parse_options, parse_pair
    from orebench.referee.report.variant import Variant

    if (Path(name) / "private").is_dir() or Path(name).suffix == ".toml":
        raise UserError("--variant goes with a task. A round has its own.")
    try:
        env = find_task(name, "has the variants of {task}. Name that.")
    except UserError as error:
        raise UserError(f"{error} Or name a run's folder or a competition file.") from None
    if number is None:
        raise UserError(f"Say which variant of {name}, as in --variant 7.")
    parsed = parse_options(env, options, {"variant": "--variant", "strengths": "--strength"})
    if strengths:
        parsed["strengths"] = dict(parse_pair(text, "--strength", "textures=0.5") for text in strengths)
    return Variant(env, number, parsed)


def _of_run(folder: Path, round_name: str | None, domain: int | None, secret: Path | None) -> Variant:
    from orebench.referee.report.variant import Variant, choose_round
    from orebench.referee.secret import Secret
    from orebench.referee.store import Store

    _refuse({"--secret": secret}, "goes with a competition file. A run's folder has its own")
    store = Store(folder)
    round_ = choose_round(store.record().rounds, round_name, folder)
    return Variant.of_round(round_, Secret.read(store.secret_file), domain)


def _of_file(file: Path, round_name: str | None, domain: int | None, secret: Path | None) -> Variant:
    from orebench.referee.competition import Competition
    from orebench.referee.report.variant import Variant, choose_round
    from orebench.referee.secret import PRACTICE, Secret

    round_ = choose_round(Competition.read(file).rounds, round_name, file)
    if round_.retrain and secret is None:
        raise UserError(
            f'The variant of round "{round_.name}" derives from the master secret. '
            "Give --secret FILE, or name the folder of a run."
        )
    return Variant.of_round(round_, Secret.read(secret) if secret else PRACTICE, domain)
