from typing import Literal

from pydantic import BaseModel, Field

MAX_MEDIA_BYTES = 25 * 2**20

# Nothing that a browser could run: no SVG, HTML or PDF.
MediaType = Literal[
    "image/jpeg",
    "image/png",
    "image/gif",
    "image/webp",
    "image/avif",
    "audio/mpeg",
    "audio/mp4",
    "audio/aac",
    "audio/ogg",
    "audio/wav",
    "audio/flac",
    "audio/webm",
]


class Uploaded(BaseModel):
    url: str = Field(description="For an item's `image_url` or `audio_url`.", examples=["/media/2f6c0e5d9b1a"])
    type: MediaType
    size: int
