"""What ggmdesk tells the user, as data. The window and the command line show the sentences, and never read them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Self

FAILED = "failed"  # the kind of a notice about work that could not be done
_MAX_NAMED = 8


@dataclass(frozen=True)
class Remedy:
    """A change of recipe that would mend something. The window makes it a button, and the command line an option.

    Attributes
    ----------
    label : str
        What the button says.
    changes : dict
        Fields of a `Recipe` with their new values, as plain data: ``recipe.but(**remedy.changes)`` applies it.
    asks_for : tuple of str
        Settings whose value only the user can give, such as the sample sheet.
    """

    label: str
    changes: Mapping[str, Any] = field(default_factory=dict, hash=False)
    asks_for: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choice:
    """One of the answers to a question about a file, with the first rows of what it would give."""

    remedy: Remedy
    preview: tuple[tuple[str, ...], ...] = ()  # the first of the rows holds the headings


@dataclass(frozen=True)
class Action:
    """Something that was done to the data: a clause such as "left out 2 samples", and the first few names concerned."""

    clause: str
    names: tuple[str, ...] = ()
    n_more: int = 0

    @classmethod
    def on(cls, clause: str, names: Collection[object], most: int = _MAX_NAMED) -> Self:
        """An action that keeps the first ``most`` of these names, and counts the rest."""
        return cls(clause, tuple(map(str, islice(names, most))), max(0, len(names) - most))

    @property
    def sentence(self) -> str:
        """As the window and the command line say it."""
        names = f": {_with_rest(self.names, self.n_more)}" if self.names else ""
        return f"{self.clause[:1].upper()}{self.clause[1:]}{names}."

    @property
    def for_methods(self) -> str:
        """As a paper says it, with all the names or none."""
        names = f": {_with_rest(self.names, 0)}" if self.names and not self.n_more else ""
        return f"We {self.clause}{names}."


@dataclass(frozen=True)
class Notice:
    """Something that the user should know.

    Attributes
    ----------
    kind : str
        A fixed word for programs to go by, such as "constant_genes".
    message : str
        The sentences for people to read.
    names : tuple of str
        The genes, samples or columns concerned.
    remedy : Remedy or None
    action : Action or None
        What was done about it, if a methods paragraph has to say so.
    choices : tuple of Choice
        If it is a question, the answers.
    """

    kind: str
    message: str
    names: tuple[str, ...] = ()
    remedy: Remedy | None = None
    action: Action | None = None
    choices: tuple[Choice, ...] = ()

    @classmethod
    def of_action(cls, kind: str, clause: str, names: Collection[str] = ()) -> Self:
        """A notice that something was done which the user did not ask for."""
        action = Action.on(clause, names)
        return cls(kind, action.sentence, tuple(names), action=action)

    @classmethod
    def of_error(cls, error: BaseException) -> Self:
        """Any error as a notice of the kind `FAILED`. A refusal keeps its remedy."""
        if isinstance(error, Refusal):
            return cls(FAILED, explain(error), remedy=error.remedy, choices=error.choices)
        return cls(FAILED, explain(error))


class Refusal(ValueError):
    """Work that cannot go ahead. The message names the cause and the remedy, which ``remedy`` may hold as data.

    Where a file can be read in several ways, ``choices`` holds those, and the refusal is a question.
    """

    def __init__(self, message: str, remedy: Remedy | None = None, choices: Iterable[Choice] = ()) -> None:
        super().__init__(message)
        self.remedy, self.choices = remedy, tuple(choices)
        remedies = [remedy] if remedy else [choice.remedy for choice in self.choices]
        if remedies:  # a traceback shows it, for those who call from Python
            changes = [f"{name}={value!r}" for each in remedies for name, value in each.changes.items()]
            self.add_note(f"The setting for that: {' or '.join([*changes, *remedies[0].asks_for])}")


def too_many_genes(cause: str, most: int) -> Refusal:
    """A refusal whose remedy is to keep the ``most`` variable genes."""
    return Refusal(
        f"{cause} Keep the genes you care about, or the {most:,} that vary most.",
        Remedy(f"Run on the {most:,} most variable", {"top": most}),
    )


def merged(found: Iterable[tuple[str, Notice]]) -> list[Notice]:
    """Notices, each led by what it is about. The same notice about several things is given once."""
    subjects: dict[Notice, dict[str, None]] = {}
    for subject, notice in found:
        subjects.setdefault(notice, {})[subject] = None
    return [replace(notice, message=f"{', '.join(about)}: {notice.message}") for notice, about in subjects.items()]


def counted(count: int, noun: str) -> str:
    """Such as "1 gene" or "1,200 genes"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Collection[object], most: int = _MAX_NAMED) -> str:
    """The first ``most`` names between commas, and how many more there are."""
    return _with_rest(map(str, islice(names, most)), max(0, len(names) - most))


def joined(parts: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *most, last = parts
    return f"{', '.join(most)} and {last}" if most else last


def _with_rest(names: Iterable[str], n_more: int) -> str:
    shown = ", ".join(names)
    return f"{shown} and {n_more:,} more" if n_more else shown


def shortage(n_genes: int, needed: float, free: float) -> str:
    """The cause of a refusal for lack of memory. Sizes are in bytes."""
    return f"These {n_genes:,} genes need about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free."


def is_fault(error: BaseException) -> bool:
    """Whether ggmdesk itself is to blame."""
    return not (isinstance(error, Refusal | MemoryError) or (isinstance(error, OSError) and error.strerror))


def explain(error: BaseException) -> str:
    """One plain line for any error that reaches the user."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or use a table with fewer genes."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'The file'}: {error.strerror}. Check the place, or choose another."
    detail = " ".join(str(error).split())
    return f"ggmdesk met a fault of its own ({type(error).__name__}: {detail}). Try other settings, and report it."
