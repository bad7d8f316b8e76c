"""Files as cameras and editors write them."""

import struct
from datetime import datetime


def box(name, content):
    return struct.pack(">I", len(content) + 8) + name + content


def mp4_header(time, more=b""):
    seconds = int((time - datetime(1904, 1, 1)).total_seconds())
    movie = box(b"mvhd", struct.pack(">III", 0, seconds, seconds)) + more
    return box(b"ftyp", b"isom") + box(b"mdat", bytes(50)) + box(b"moov", movie)


def avi_header(time):
    text = f"{time.ctime()}\n\0".encode()
    return b"RIFF\0\0\0\0AVI IDIT" + struct.pack("<I", len(text)) + text + b"LIST\0\0\0\0movi"


def add_rating(path, stars=5):
    """As digiKam does: in the same file, and without touching the picture."""
    xmp = b'http://ns.adobe.com/xap/1.0/\0<a xmp:Rating="%d"/>' % stars
    content = path.read_bytes()
    path.write_bytes(
        content[:2] + b"\xff\xe1" + struct.pack(">H", len(xmp) + 2) + xmp + content[2:]
    )
