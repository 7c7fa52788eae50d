"""A table as the page shows it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

Row = Mapping[str, str]


@dataclass(frozen=True)
class Sheet:
    """Rows of finished text. The first `labels` columns are words, and the others numbers."""

    rows: list[Row]
    labels: int

    @classmethod
    def of(cls, rows: Iterable[Row], labels: int = 1) -> "Sheet":
        return cls(list(rows), labels)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def __len__(self) -> int:
        return len(self.rows)
