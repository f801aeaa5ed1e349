"""The report: JSON, CSV and a static page, once for the public and once, in full, for the organiser."""

import json
import shutil
from pathlib import Path

from orebench import kit
from orebench.referee.errors import UserError
from orebench.referee.report.document import Document, build_document
from orebench.referee.report.page import render_page
from orebench.referee.report.table import write_csv
from orebench.referee.store import Store


def write_report(document: Document, folder: Path) -> None:
    with kit.saving(folder / "results.json") as draft:
        draft.write_text(json.dumps(document, indent=1, allow_nan=False) + "\n")
    with kit.saving(folder / "results.csv") as draft:
        write_csv(document, draft)
    with kit.saving(folder / "index.html") as draft:
        draft.write_text(render_page("index.html", document), encoding="utf-8")


def publish(store: Store) -> Document:
    """Bring both reports up to date, and return the organiser's."""
    full, public = build_document(store, organiser=True), build_document(store, organiser=False)
    # Only files that the public document links to are ever copied out of private/.
    for round_ in public["rounds"]:
        for entry in round_["entries"]:
            for domain in entry["domains"]:
                for file in domain.get("files", {}).values():
                    if not (store.public / file).exists():
                        with kit.saving(store.public / file) as draft:
                            shutil.copyfile(store.private / file, draft)
    write_report(full, store.private)
    write_report(public, store.public)
    return full


def release(store: Store, round_name: str | None = None) -> Document:
    """Make public the details, the actions and the secret of one round, or of all that have been played."""
    store.record()
    with store.locked():
        record = store.record()
        named = record.rounds if round_name is None else [record.round(round_name)]
        if not (played := [round_ for round_ in named if round_.entrants]):
            raise UserError(f'Round "{named[0].name}" has not been played, so its secret is still needed.')
        for round_ in played:
            if waiting := store.unjudged(round_):
                raise UserError(
                    f'Round "{round_.name}" is not finished: "{waiting[0]}" has no verdict yet. '
                    "Repeat the orebench run command to resume it, or disqualify the entry."
                )
            round_.released = True
        record.write(store.record_file)
        return publish(store)
