"""Finds the pictures and sounds in a folder, and makes them fit to show to workers."""

import hashlib
import io
import os
from pathlib import Path
from typing import NamedTuple, cast

from PIL import Image, ImageOps

from crowdcode.core.errors import InvalidInput
from crowdcode.formats.text import open_file

LONGEST_SIDE = 1_600
_JPEG_QUALITY = 88

_SHOWN_BY_BROWSERS = {
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".png": "image/png",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
}
_PICTURES = {*_SHOWN_BY_BROWSERS, ".bmp", ".tif", ".tiff"}
_SOUNDS = {
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".aac": "audio/aac",
    ".ogg": "audio/ogg",
    ".oga": "audio/ogg",
    ".opus": "audio/ogg",
    ".wav": "audio/wav",
    ".flac": "audio/flac",
    ".weba": "audio/webm",
}


class Media(NamedTuple):
    content: bytes
    type: str


def files_in(folder: Path) -> dict[str, Path]:
    """By their paths within the folder. Hidden files and folders are left out."""
    named = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        os.fsencode(name).decode(errors="backslashreplace"): path
        for name, path in named.items()
        if "/." not in f"/{name}"
    }


def digest_of_file(path: Path) -> str:
    with open_file(path) as stream:
        return hashlib.sha256(stream.read()).hexdigest()


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _PICTURES


def is_sound(path: Path) -> bool:
    return path.suffix.lower() in _SOUNDS


def read_media(path: Path, *, as_is: bool) -> Media:
    suffix = path.suffix.lower()
    try:
        if is_sound(path):
            return Media(path.read_bytes(), _SOUNDS[suffix])
        with Image.open(path) as picture:
            moves = suffix in (".gif", ".webp", ".png", ".avif") and getattr(picture, "is_animated", False)
            if suffix in _SHOWN_BY_BROWSERS and (as_is or moves):
                return Media(path.read_bytes(), _SHOWN_BY_BROWSERS[suffix])
            return _for_screens(picture, LONGEST_SIDE if not as_is else max(picture.size))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InvalidInput(str(path), f"cannot read it: {getattr(error, 'strerror', None) or error}") from None


def _for_screens(source: Image.Image, longest_side: int) -> Media:
    """Upright, small enough for a phone, and without the captions, keywords and places that files carry."""
    is_photo = source.format in ("JPEG", "MPO", "WEBP", "AVIF") and not source.has_transparency_data
    profile = source.info.get("icc_profile") if source.mode in ("RGB", "RGBA") else None
    source.draft(None, (longest_side, longest_side))
    picture = ImageOps.exif_transpose(source)
    if picture.mode in ("I", "F") or picture.mode.startswith("I;"):
        picture = _stretched(picture.convert("F"))
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((longest_side, longest_side))
    picture.info.clear()
    content = io.BytesIO()
    picture.save(content, "JPEG" if is_photo else "PNG", quality=_JPEG_QUALITY, icc_profile=profile)
    return Media(content.getvalue(), "image/jpeg" if is_photo else "image/png")


def _stretched(picture: Image.Image) -> Image.Image:
    """A scan with more than 8 bits, over the range that it uses. Converted as it is, it would be all white."""
    darkest, lightest = cast("tuple[float, float]", picture.getextrema())
    scale = 255 / ((lightest - darkest) or 1)
    return picture.point(lambda value: (value - darkest) * scale).convert("L")
