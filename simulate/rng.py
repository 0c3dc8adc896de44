"""Random streams: every game has its own, fixed by the seed, the setting and the game's number.

The generator is sfc32, by Chris Doty-Humphrey (PractRand). The card game's kernel has it for vectors of games.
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
        self._begin(key, game)

    def _begin(self, key: Key, game: int) -> None:
        # MurmurHash3's finaliser, so that neighbouring games start far apart.
        low = game & WORD
        mixed = (low ^ low >> 16) * 0x85EBCA6B & WORD
        mixed = (mixed ^ mixed >> 13) * 0xC2B2AE35 & WORD
        self._a, self._b, self._c = key[0] ^ mixed ^ mixed >> 16, key[1] ^ game >> 32, key[2] ^ low
        self.counter = 1
        for _ in range(WARM_UP):
            self.word()

    def word(self) -> int:
        b, c = self._b, self._c
        word = (self._a + b + self.counter) & WORD
        self._a, self._b, self._c = b ^ b >> 9, (c + (c << 3)) & WORD, ((c << 21 | c >> 11) + word) & WORD
        self.counter += 1
        return word

    def below(self, limit: int) -> int:
        return self.word() * limit >> 32

    def fraction(self) -> float:
        """A number strictly between 0 and 1."""
        return (self.word() + 0.5) / 2**32
