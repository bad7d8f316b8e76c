"""File names and other people's text, made fit to store and to show."""

import re
import unicodedata

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_HALF_CHARACTERS = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")  # JSON and YAML can spell them


def storable(text: str) -> str:
    """A file name's bytes that are not UTF-8 become escapes such as \\xe4."""
    text = _HALF_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def printable(text: str) -> str:
    """Control characters in a name must not drive the terminal."""
    return _CONTROLS.sub(lambda match: f"\\x{ord(match[0]):02x}", storable(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tidy_name(name: str) -> str:
    """macOS spells ä as two characters, and people add stray spaces."""
    plain = _CONTROLS.sub("", " ".join(storable(name).split()))
    return unicodedata.normalize("NFC", " ".join(plain.split()))


def name_key(name: str) -> str:
    """Equal for two spellings of one seal's or station's name."""
    return tidy_name(name).casefold()


def folder_name(name: str) -> str:
    """A name that any disk accepts as one folder or file, and that cannot climb out of its
    parent."""
    plain = re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]', "_", tidy_name(name))
    return plain.encode()[:120].decode(errors="ignore").strip(". ") or "_"
