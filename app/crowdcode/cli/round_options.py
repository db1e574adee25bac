"""How rounds of HITs are made: the options that `hits write` and `turkle publish` share."""

from typing import TYPE_CHECKING, Annotated, cast

import typer

if TYPE_CHECKING:
    from crowdcode.client import RoundOptions

HitSize = Annotated[int | None, typer.Option(help="The most tasks in a HIT: 10 by default.")]
MaxHits = Annotated[int | None, typer.Option(help="The most HITs in a round.")]
Hours = Annotated[float | None, typer.Option(help="After this, tasks with no result are offered again.")]
DirectMedia = Annotated[
    bool, typer.Option("--direct-media", help="Load pictures from their own host, which shows their file names.")
]


def round_options(hit_size: HitSize, max_hits: MaxHits, hours: Hours, direct_media: DirectMedia) -> "RoundOptions":
    """Those that were given. The service has the defaults."""
    options = {"hit_size": hit_size, "max_hits": max_hits, "hours": hours, "direct_media": direct_media}
    return cast("RoundOptions", {name: value for name, value in options.items() if value is not None})
