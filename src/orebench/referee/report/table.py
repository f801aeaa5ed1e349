"""The results as a spreadsheet: one row for each entry in each round."""

import csv
from pathlib import Path

from orebench.referee.report.document import Document

_FROM_ENTRY = ("rank", "name", "track", "track_rank", "status", "score")
_COLUMNS = ("round", *_FROM_ENTRY, "low", "high", "samples_used", "forfeited", "reason", "review", "ruling")


def _inert(cell: object) -> object:
    """Spreadsheets run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_csv(document: Document, path: Path) -> None:
    rows = []
    for round_ in document["rounds"]:
        for entry in round_["entries"]:
            low, high = entry["interval"] or (None, None)
            row = {column: entry.get(column) for column in _COLUMNS}
            row |= {"round": round_["name"], "low": low, "high": high}
            row["ruling"] = "".join(ruling["reason"] for ruling in entry["rulings"][-1:])
            for number, domain in enumerate(entry["domains"], 1):
                cells = {f"reached {step['name']}": step["rate"] for step in domain.get("milestones", ())}
                if len(round_["domains"]) > 1:
                    cells = {"env": domain["env"], "score": domain["score"]} | cells
                    cells = {f"domain {number} {column}": cell for column, cell in cells.items()}
                row |= cells
            rows.append({column: _inert(cell) for column, cell in row.items()})
    columns = list(dict.fromkeys([*_COLUMNS, *(column for row in rows for column in row)]))
    # Excel reads UTF-8 only after a byte order mark.
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
