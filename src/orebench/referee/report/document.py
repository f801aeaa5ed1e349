"""What results.json holds. The page and the spreadsheet are made from it, so it decides what is seen."""

from typing import Any

from orebench.referee.entry import domain_folder
from orebench.referee.results import DomainRecord, DomainResult, Result, RoundRecord
from orebench.referee.scoring import ranked
from orebench.referee.secret import Secret
from orebench.referee.store import Store, entry_path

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
        "name": record.name,
        "audience": "organiser" if organiser else "public",
        "rounds": [_round(store, round_, organiser) for round_ in record.rounds],
    }


def _round(store: Store, round_: RoundRecord, organiser: bool) -> Document:
    hidden = round_.retrain and not round_.released
    detailed = organiser or not hidden
    results = store.results(round_)
    document = round_.model_dump(exclude={"fingerprint", "entrants", "domains"}) | {
        "hidden": hidden,
        "waiting": len(round_.entrants) - len(results),
        "domains": [_domain(domain, detailed) for domain in round_.domains],
        "entries": [_entry(store, round_, result, rank, detailed) for rank, result in ranked(results)],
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


def _entry(store: Store, round_: RoundRecord, result: Result, rank: int | None, detailed: bool) -> Document:
    shown = _PUBLIC_WHILE_HIDDEN | {"authors", "description", "sandbox", "limits"}
    if result.reason:
        shown |= {"reason", "detail"} if detailed else {"reason"}

    def played(index: int, domain: DomainResult) -> Document:
        if not detailed:
            scores = domain.model_dump(mode="json", include={"score", "interval", "returns"})
            return {"env": round_.domains[index].alias or domain.env} | scores
        folder = entry_path(round_.name, result.name) / domain_folder(index)
        files = {
            role: (folder / name).as_posix()
            for role, name in _FILES.items()
            if (store.private / folder / name).exists() and (store.private / folder / name).stat().st_size
        }
        return domain.model_dump(mode="json") | {"files": files}

    return result.model_dump(mode="json", include=shown) | {
        "rank": rank,
        "domains": [played(index, domain) for index, domain in enumerate(result.domains)],
    }
