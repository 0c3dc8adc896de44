"""Random streams: every game has its own, fixed by the seed, the setting and the game's number.

The generator is sfc32, by Chris Doty-Humphrey (PractRand). This is the plain version; `native/rng.py` compiles it.
"""

import hashlib
import json

WARM_UP = 12
WORD = 0xFFFFFFFF

Key = tuple[int, ...]


def stream_key(seed: int, setting: object) -> Key:
    text = json.dumps([1, seed, setting], sort_keys=True)  # Any other text would give each seed other games.
    hashed = hashlib.sha256(text.encode()).digest()
    return tuple(int.from_bytes(hashed[start : start + 4], "little") for start in range(0, 12, 4))


class Stream:
    def __init__(self, key: Key, game: int) -> None:
        mixed = game & WORD
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
            mixed = (mixed ^ mixed >> shift) * factor & WORD
        self._state = (key[0] ^ mixed, key[1] ^ game >> 32, key[2] ^ game & WORD)
        self.counter = 1
        for _ in range(WARM_UP):
            self.word()

    def word(self) -> int:
        a, b, c = self._state
        word = (a + b + self.counter) & WORD
        self._state = (b ^ b >> 9, (c + (c << 3)) & WORD, ((c << 21 | c >> 11) + word) & WORD)
        self.counter += 1
        return word

    def below(self, limit: int) -> int:
        return self.word() * limit >> 32

    def fraction(self) -> float:
        """A number strictly between 0 and 1."""
        return (self.word() + 0.5) / 2**32
