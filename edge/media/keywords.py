"""The keywords that a photo manager, such as digiKam, has given a photo."""

from contextlib import suppress
from pathlib import Path

from defusedxml import ElementTree
from PIL import Image, IptcImagePlugin

from edge.media.pixels import FORMATS

Keyword = tuple[str, ...]  # from the top of its tree, such as ("Individual", "Phs001")
_IPTC_KEYWORDS = (2, 25)
_MOST_SIDECAR_BYTES = 2_000_000
# Each XMP list of keywords, and what parts the levels in it.
_LISTS = {
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "|",
    "{http://www.digikam.org/ns/1.0/}TagsList": "/",
    "{http://purl.org/dc/elements/1.1/}subject": "|",
}


def sidecars_of(path: Path) -> tuple[Path, ...]:
    return tuple(
        name
        for suffix in (".xmp", ".XMP")
        for name in (path.with_name(path.name + suffix), path.with_suffix(suffix))
    )


def read_keywords(path: Path) -> list[Keyword]:
    """From XMP or else IPTC. A sidecar goes first, since a manager that keeps one leaves the
    photo as it was."""
    for sidecar in sidecars_of(path):
        with suppress(OSError), sidecar.open("rb") as file:
            if keywords := _in_xmp(file.read(_MOST_SIDECAR_BYTES)):
                return keywords
    # Pillow raises many kinds for damaged metadata, and analysis reports the cause.
    with suppress(Exception), Image.open(path, formats=FORMATS) as image:
        if keywords := _in_xmp(image.info.get("xmp") or b""):
            return keywords
        stored = (IptcImagePlugin.getiptcinfo(image) or {}).get(_IPTC_KEYWORDS, [])
        listed = stored if isinstance(stored, list) else [stored]
        return [tuple(word.decode(errors="surrogateescape").split("|")) for word in listed]
    return []


def _in_xmp(packet: bytes) -> list[Keyword]:
    try:
        root = ElementTree.fromstring(packet.strip(b"\0 \r\n"))
    except (ElementTree.ParseError, ValueError, LookupError):
        return []
    keywords = (
        tuple(item.text.split(separator))
        for tag, separator in _LISTS.items()
        for item in root.iterfind(f".//{tag}/*/*")
        if item.text
    )
    return list(dict.fromkeys(keywords))
