"""What results.json holds. The page and the spreadsheet are made from it, so it decides what is seen."""

from typing import Any

import orebench
from orebench.referee.categories import categorise
from orebench.referee.entry import domain_folder
from orebench.referee.results import CompetitionRecord, DomainRecord, DomainResult, Result, RoundRecord
from orebench.referee.secret import Secret
from orebench.referee.standings import standings
from orebench.referee.store import Store, entry_path
from orebench.referee.tape import ACTIONS

type Document = dict[str, Any]

_FILES = {
    "video": "video.webm",
    "poster": "poster.png",
    "train_log": "train.log",
    "eval_log": "eval.log",
    "metrics": "metrics.jsonl",
}
_PUBLIC_WHILE_HIDDEN = {"name", "track", "status", "score", "interval", "samples_used", "forfeited"}


def build_document(store: Store, *, organiser: bool) -> Document:
    record = store.record()
    return {
        "format": 1,
        "orebench": orebench.__version__,
        "name": record.name,
        "audience": "organiser" if organiser else "public",
        "rounds": [_round(store, record, round_, organiser) for round_ in record.rounds],
    }


def _round(store: Store, record: CompetitionRecord, round_: RoundRecord, organiser: bool) -> Document:
    hidden = round_.retrain and not round_.released
    detailed = organiser or not hidden
    results, disqualified = store.results(round_), record.disqualified(round_.name)
    following = next(iter(record.rounds[record.rounds.index(round_) + 1 :]), None)
    entries = [
        _entry(store, round_, result, detailed)
        | {"rank": rank, "track_rank": track_rank}
        | {"advanced": result.name in following.entrants if following and following.admit else None}
        | _review(record, round_, result.name, detailed)
        for result, rank, track_rank in standings(results, disqualified)
    ]
    document = round_.model_dump(exclude={"fingerprint", "entrants", "domains"}) | {
        "hidden": hidden,
        "waiting": len(store.unjudged(round_)),
        "domains": [_domain(domain, detailed) for domain in round_.domains],
        "entries": entries,
    }
    if organiser and (page := store.variant_page(round_.name)).exists():
        document["variant_page"] = page.relative_to(store.private).as_posix()
    if round_.released:
        document["secret"] = Secret.read(store.secret_file).for_round(round_.name).value.hex()
    return document


def _domain(domain: DomainRecord, detailed: bool) -> Document:
    if detailed:
        return domain.model_dump(exclude={"alias"})
    # Anyone can hash the well-known environments, so a hash would name a secret one.
    return {"env": domain.alias} if domain.alias else domain.model_dump(include={"env", "sha256"})


def _review(record: CompetitionRecord, round_: RoundRecord, name: str, detailed: bool) -> Document:
    findings = round_.entrants[name].findings
    rulings = [ruling for ruling in record.rulings_in(round_.name) if ruling.entry == name]
    accepted = {finding for ruling in rulings if ruling.decision == "allowed" for finding in ruling.covers}
    if name in record.disqualified(round_.name):
        review = "disqualified"
    else:
        review = "clean" if not findings else "allowed" if accepted.issuperset(findings) else "flagged"
    return {
        "review": review,
        "rulings": [each.model_dump(mode="json", include={"decision", "reason", "date"}) for each in rulings],
    } | ({"findings": [finding.model_dump() for finding in findings]} if detailed else {})


def _failure(result: Result, detailed: bool) -> Document:
    if result.status == "scored":
        return {}
    category, fixed = categorise(result)
    why = {"reason": result.reason, "detail": result.detail} if detailed else {"reason": fixed}
    return {"category": category} | why


def _entry(store: Store, round_: RoundRecord, result: Result, detailed: bool) -> Document:
    shown = _PUBLIC_WHILE_HIDDEN | {"authors", "description", "sandbox", "limits"}
    offered = _FILES | ({"actions": ACTIONS} if round_.released else {})

    def played(index: int, domain: DomainResult) -> Document:
        if not detailed:
            scores = domain.model_dump(mode="json", include={"score", "interval", "returns"})
            return {"env": round_.domains[index].alias or domain.env} | scores
        folder = entry_path(round_.name, result.name) / domain_folder(index)
        files = {
            role: (folder / name).as_posix()
            for role, name in offered.items()
            if (store.private / folder / name).exists() and (store.private / folder / name).stat().st_size
        }
        return domain.model_dump(mode="json") | {"files": files}

    domains = [played(index, domain) for index, domain in enumerate(result.domains)]
    return result.model_dump(mode="json", include=shown) | _failure(result, detailed) | {"domains": domains}
