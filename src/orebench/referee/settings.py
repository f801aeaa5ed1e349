"""Reading the TOML files that users write, with one clear message for a mistake."""

import tomllib
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from orebench.referee.errors import UserError, suggestion

_LARGEST_FILE = 1024 * 1024


def _one_line(text: str) -> str:
    if not text.strip() or any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in text):
        raise ValueError("must be one line of text, and not empty.")
    return text.strip()


Name = Annotated[str, Field(max_length=100), AfterValidator(_one_line)]


class Table(BaseModel):
    """A TOML table whose keys are all known and whose values are never coerced."""

    model_config = ConfigDict(strict=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in known:
                raise ValueError(f'unknown key "{key}". {suggestion(key, known)}')
        return table


def _describe(error: ErrorDetails) -> str:
    place = ""
    for part in error["loc"]:
        place += f" {part + 1}" if isinstance(part, int) else f", {part}"
    match error["type"]:
        case "value_error":
            problem = str(error["ctx"]["error"])
        case "missing":
            problem = "this is required."
        case "list_type" if isinstance(error["input"], dict):
            problem = "must be a list of tables. Use double brackets, as in [[round]] and [[round.domain]]."
        case "model_type":
            problem = f"must be a table, such as {{ key = value }}, not {error['input']!r:.80}."
        case _:
            problem = f"{error['msg'].removeprefix('Input ')}, not {error['input']!r:.80}."
    return f"{place.removeprefix(', ')}: {problem}" if place else problem


def read_text(path: Path, shown_as: str) -> str:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise UserError(f"{shown_as} is over the limit of 1MiB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"Cannot read {shown_as}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{shown_as} is not UTF-8 text. Save it with the encoding UTF-8.") from error


def read_settings[T: Table](model: type[T], path: Path, shown_as: str) -> T:
    try:
        return validate(model, tomllib.loads(read_text(path, shown_as)), shown_as)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{shown_as} is not valid TOML: {error}.") from error


def validate[T: Table](model: type[T], table: dict[str, Any], shown_as: str) -> T:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise UserError(f"{shown_as}: {_describe(error.errors()[0])}") from error
