"""What told games have shown of a designer's game. All its matches share that, since each such game takes long."""

import weakref

from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.limits import MOST_SOURCES, MOST_TAGS
from tabletop_balance.simulate.game.narrator import Texts


class Lessons:
    def __init__(self) -> None:
        self.tried: set[str] = set()  # The tables at which compiled play agreed with them.
        self._texts = Texts()

    def note(self, texts: Texts) -> None:
        self._texts.tags.update(texts.tags)
        self._texts.sources.update(texts.sources)

    def recall(self, key: int, texts: Texts) -> bool:
        """Whether it could add this name to a match's `texts`. One too many is left for a told game to refuse."""
        is_tag, is_source = key in self._texts.tags, key in self._texts.sources
        if is_tag and len(texts.tags) < MOST_TAGS and not is_source:
            texts.tags[key] = self._texts.tags[key]
        elif is_source and len(texts.sources) < MOST_SOURCES and not is_tag:
            texts.sources[key] = self._texts.sources[key]
        return key in texts.tags or key in texts.sources


_lessons: "weakref.WeakKeyDictionary[Design, Lessons]" = weakref.WeakKeyDictionary()


def lessons_of(design: Design) -> Lessons:
    return _lessons.setdefault(design, Lessons())
