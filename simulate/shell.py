"""Commands as they must be typed on this platform."""

import os
import re
import shlex
import sys


def on_windows() -> bool:
    return sys.platform == "win32"


def command_line(*words: object) -> str:
    quote = _quote_for_windows if on_windows() else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def _quote_for_windows(word: str) -> str:
    """Double quotes serve cmd.exe and PowerShell alike, except around the signs that start their variables."""
    if re.fullmatch(r"--[\w-]+|[\w./\\][\w./\\:=+-]*", word):
        return word
    in_cmd = "PROMPT" in os.environ  # PowerShell does not set it.
    if not in_cmd and re.search(r'[$`"“”„]', word):
        return "'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'"
    parts = word.split("%") if in_cmd and word.count("%") > 1 else [word]
    # A backslash before a quote would escape it.
    return "^%".join('"' + re.sub(r'(\\+)(?="|$)', r"\1\1", part).replace('"', '""') + '"' for part in parts)
