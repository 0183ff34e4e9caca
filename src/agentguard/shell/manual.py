"""All that a catalog says about one program, compiled for matching."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from agentguard.shell.arguments import Action, Arguments, Condition, Flags
from agentguard.shell.paths import is_glob
from agentguard.shell.programs import Behaviour, Catalog, Language, Program


class Entry:
    def __init__(self, behaviour: Behaviour) -> None:
        self.behaviour = behaviour
        self.selectors = behaviour.target.split("|") if behaviour.target else []
        self.action = Action(behaviour.action) if behaviour.action else None
        self.when = [Condition(pattern) for pattern in behaviour.when]
        self.unless = [Condition(pattern) for pattern in behaviour.unless]

    def applies(self, arguments: Arguments, skip: int) -> bool:
        return all(each.holds(arguments, skip) for each in self.when) and not any(
            each.holds(arguments, skip) for each in self.unless
        )


@dataclass(slots=True)
class Match:
    entry: Entry
    action: str
    skip: int  # the operands up to the end of the subcommand

    def targets(self, arguments: Arguments) -> list[str]:
        """Flags add up. Any other selector counts only if those before it found nothing."""
        found: list[str] = []
        for selector in self.entry.selectors:
            if selector[0] == "-" or not found:
                found += arguments.select(selector, self.skip)
        return found


@dataclass(slots=True)
class Handover:
    """Where a program's own arguments end, and what it runs begins."""

    match: Match
    selector: str
    position: int


class Manual:
    def __init__(self, programs: Sequence[Program]) -> None:
        self.tags = frozenset(tag for program in programs for tag in program.tags)
        entries = [Entry(behaviour) for program in programs for behaviour in program.effects]
        conditions = [condition for entry in entries for condition in (*entry.when, *entry.unless)]
        valued = {flag for program in programs for flag in program.value_flags}
        valued |= {flag for entry in entries for flag in entry.selectors if flag[0] == "-" and flag != "--"}
        named = valued | {flag for condition in conditions for flag in condition.flags}
        self.flags = Flags(frozenset(valued), frozenset(named))
        self.has_actions = any(entry.action for entry in entries)
        self._entries = entries
        # Most entries name their subcommand outright, so that few need trying.
        self._general: list[int] = []
        self._by_word: dict[str, list[int]] = {}
        for index, entry in enumerate(entries):
            first = entry.behaviour.action.partition(" ")[0].lower()
            if not first or is_glob(first):
                self._general.append(index)
            else:
                for word in first.split("|"):
                    self._by_word.setdefault(word, []).append(index)

    def candidates(self, arguments: Arguments) -> Iterator[Match]:
        """The entries whose subcommand matches."""
        indexes = self._general
        if self._by_word and arguments.operands:
            firsts = {arguments.operands[index].lower() for index in (0, *arguments.sure_operands[:1])}
            indexes = sorted({*indexes, *(index for word in firsts for index in self._by_word.get(word, ()))})
        for index in indexes:
            entry = self._entries[index]
            if entry.action is None:
                yield Match(entry, "", 0)
            elif spelled := entry.action.match(arguments):
                yield Match(entry, " ".join(arguments.operands[at] for at in spelled), spelled[-1] + 1)

    def handover(self, arguments: Arguments, candidates: list[Match]) -> Handover | None:
        """The earliest one: in `python app.py -c x`, the `-c` is the script's."""
        found = []
        for match in candidates:
            if match.entry.behaviour.runs in (Language.COMMAND, Language.SHELL, Language.CODE):
                handover = next(
                    filter(None, (_at(match, each, arguments) for each in match.entry.selectors)), None
                )
                if handover and self._applies(handover, arguments):
                    found.append(handover)
        return min(found, key=lambda handover: handover.position, default=None)

    def _applies(self, handover: Handover, arguments: Arguments) -> bool:
        entry = handover.match.entry
        return not (entry.when or entry.unless) or entry.applies(
            Arguments(arguments.words[: handover.position + 1], self.flags), handover.match.skip
        )


def catalog_name(catalog: Catalog, spelled: str) -> str:
    """The base name, unless the catalog knows a project's own script by its folder too, as `bin/test`."""
    names = spelled[-256:].split("/")
    with_folder = "/".join(names[-2:])
    own = len(names) > 1 and not spelled.startswith(("/bin/", "/usr/")) and catalog.lists(with_folder)
    return with_folder if own else names[-1]


@lru_cache(maxsize=2048)
def manual_of(catalog: Catalog, name: str) -> Manual:
    return Manual(catalog.entries(name))


def _at(match: Match, selector: str, arguments: Arguments) -> Handover | None:
    positions = arguments.positions[match.skip :]
    if selector[0] == "-":
        positions = [at + (selector == "--") for at, _ in arguments.flags.get(selector, ())]
    elif selector in ("rest", "second"):
        positions = positions[1:]
    elif selector == "input" or (selector == "script" and not positions):
        return Handover(match, "input", len(arguments.words))
    return Handover(match, selector, positions[0]) if positions else None
