"""The rules that a machine can check. Nothing here runs, imports or unpickles any of an entry's files."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from orebench.referee.entry import Entry
from orebench.referee.results import Finding
from orebench.referee.rules import files, source
from orebench.referee.rules.files import Contents, Spot
from orebench.referee.rules.names import public_names
from orebench.referee.stage import Stage

_MOST_FINDINGS = 20
_LICENCE_FILES = ("license", "licence", "copying")


class Rule(NamedTuple):
    name: str
    demand: str
    rejects: bool = False
    applies: Callable[[Stage], bool] = lambda _: True


MANIFEST = Rule("manifest", "A valid manifest, code and requirements", rejects=True)
LICENCE = Rule("licence", "A licence", rejects=True, applies=lambda stage: stage.round.require_license)
SIZE = Rule("size", "No file that is too large to keep or to check")
WEIGHTS = Rule("weights", "No weights or other binary data", applies=lambda stage: stage.round.retrain)
TABLES = Rule("tables", "No long constant tables or encoded data")
NAMES = Rule("names", "No strings that name items or actions", applies=lambda stage: stage.round.obfuscate)
RULES = (MANIFEST, LICENCE, SIZE, WEIGHTS, TABLES, NAMES)

FOR_A_PERSON = (
    "Rewards are not shaped by hand. Curiosity is allowed.",
    "Actions, macros, sub-policies and the conditions for switching between them are learned.",
    "Observations get only generic processing, such as normalising, stacking or skipping frames.",
    "The code brings no simulator, outside data or pretrained model, in disguise or through a requirement.",
    "The method is disclosed, and the licence is an open one.",
)


def _has_licence(entry: Entry) -> bool:
    return bool(entry.manifest and entry.manifest.license) or any(
        file.name.lower().startswith(_LICENCE_FILES) and file.is_file() and file.stat().st_size
        for file in entry.folder.iterdir()
    )


def _listed(rule: Rule, spots: Iterable[Spot]) -> Iterator[Finding]:
    for count, (file, line, message) in enumerate(itertools.islice(spots, _MOST_FINDINGS + 1)):
        more = " Further findings are not listed." * (count == _MOST_FINDINGS)
        yield Finding(rule=rule.name, file=file, line=line, message=message + more)


class Rulebook:
    """The rules as they apply to one round."""

    def __init__(self, stage: Stage) -> None:
        self.rules = [rule for rule in RULES if rule.applies(stage)]
        self._stage = stage
        self._names = public_names(stage) if NAMES in self.rules else frozenset()

    def rejection(self, entry: Entry) -> Finding | None:
        if entry.problem:
            return Finding(rule=MANIFEST.name, message=entry.problem)
        if LICENCE in self.rules and not _has_licence(entry):
            return Finding(
                rule=LICENCE.name,
                message=f'Round "{self._stage.round.name}" requires a licence. '
                'Name one in the manifest, as in license = "MIT", or add a LICENSE file.',
            )
        return None

    def screen(self, entry: Entry) -> Entry:
        """The entry, with a problem if the round rejects it."""
        rejection = self.rejection(entry)
        return replace(entry, problem=rejection.message) if rejection else entry

    def flags(self, entry: Entry) -> list[Finding]:
        """What a person should look at. A malformed entry is not read, as it may hold links and pipes."""
        if entry.problem:
            return []
        contents, stage = Contents.of(entry), self._stage
        largest = min(domain.budget.file_size for domain in stage.domains) if stage.round.retrain else None
        spots = {
            SIZE: files.oversized(contents, largest),
            WEIGHTS: files.weights(contents),
            TABLES: source.tables(contents.texts),
            NAMES: source.mentions(contents.texts, self._names),
        }
        return [finding for rule in self.rules for finding in _listed(rule, spots.get(rule, ()))]
