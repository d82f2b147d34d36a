"""The paper behind a method or a dataset."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Citation:
    """Only confirmed facts are filled in; the rest stay empty."""

    authors: tuple[str, ...]
    """Each `Surname, Given`, or the surname alone. A last `others` stands for et al."""
    year: int | None = None
    title: str = ""
    journal: str = ""
    booktitle: str = ""

    @property
    def short(self) -> str:
        """As in running text: `Zhang and Zhou 2007`."""
        surnames = [author.split(",")[0] for author in self.authors]
        if len(surnames) > 2 or surnames[-1] == "others":
            names = f"{surnames[0]} et al."
        else:
            names = " and ".join(surnames)
        return f"{names} {self.year}" if self.year else names
