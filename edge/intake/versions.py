"""Know a photo again after an editor has added a rating or a keyword to its file."""

from edge.intake.workspace import Workspace
from edge.media.jpeg import picture_key
from edge.store import versions
from edge.store.versions import Likeness


def earlier_version(workspace: Workspace, file: Likeness) -> str | None:
    """The checksum of the photo that the file shows, if that is stored already."""
    if not file.picture_key:
        return None
    for sha256 in versions.unkeyed_like(workspace.store, file):
        if key := key_of_stored(workspace, sha256):
            versions.set_picture_key(workspace.store, sha256, key)
    return versions.photo_like(workspace.store, file)


def key_of_stored(workspace: Workspace, sha256: str) -> str:
    try:
        return picture_key(workspace.location_of(sha256))
    except OSError:
        return ""
