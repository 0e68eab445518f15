"""A due date, with the time zone that it was given in. nbgrader stores UTC, and reads "-0500" as 500 seconds."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from retro_gamer._support.errors import RetroGamerError, did_you_mean

WHEN = re.compile(r"(?P<date>\d{4}-\d\d-\d\d)[T ]+(?P<time>\d\d?:\d\d(:\d\d(\.\d+)?)?) *(?P<zone>.*)", re.IGNORECASE)
OFFSET = re.compile(r"(UTC|GMT)? ?(?P<sign>[+-])(?P<hours>\d\d?)(:?(?P<minutes>[0-5]\d))?", re.IGNORECASE)
WIDEST_OFFSET = timedelta(hours=14)
EXAMPLES = 'Write it as "2027-01-15 23:59 America/New_York" or "2027-01-15 23:59 -05:00", on the 24-hour clock.'


@dataclass
class Due:
    utc: datetime
    local: str = ""  # the time and the zone that `retro-course due` was given; empty if it was set another way

    def __str__(self) -> str:
        utc = f"{_clock(self.utc)} UTC"
        return f"{self.local}, which is {utc}" if self.local and self.local != utc else utc

    def may_be_wrong_by(self, seconds_late: float) -> bool:
        """Whether work that is this late by the gradebook could be on time where the date was meant."""
        return not self.local and 0 < seconds_late <= WIDEST_OFFSET.total_seconds()

    @property
    def zone(self) -> tzinfo:
        if not self.local:
            return UTC
        _day, _time, zone, *_offset = self.local.split()
        return _zone(zone)

    def after(self, extension: timedelta) -> "Due":
        utc = self.utc + extension
        return Due(utc, _with_zone(utc.replace(tzinfo=UTC).astimezone(self.zone)) if self.local else "")

    def length_of(self, days: float) -> timedelta:
        """From this date to the same time on the clocks, so many days on. If the clocks repeat that time, the later."""
        local = self.utc.replace(tzinfo=UTC).astimezone(self.zone) + timedelta(days=days)
        end = max(local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
        return end.replace(tzinfo=None) - self.utc


def parse_due(text: str) -> Due:
    match = WHEN.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    if match is None:
        raise RetroGamerError(f"{text!r} is not a due date.", "It needs a date, a time and a time zone.", EXAMPLES)
    zone = _zone(match["zone"])
    try:
        hour, _, rest = match["time"].partition(":")
        local = datetime.fromisoformat(f"{match['date']} {hour:0>2}:{rest}").replace(tzinfo=zone)
        utc = local.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError) as error:
        raise RetroGamerError(f"{text!r} is not a due date.", f"There is no such time: {error}.", EXAMPLES) from error
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise RetroGamerError(
            f"The clocks change around {_clock(local)} in {zone}.",
            "That time comes twice on that day, or not at all.",
            "Give another time, or an offset such as -05:00 in place of the zone's name.",
        )
    return Due(utc, _with_zone(local))


def _with_zone(local: datetime) -> str:
    offset = f" ({timezone(local.utcoffset() or timedelta())})" if isinstance(local.tzinfo, ZoneInfo) else ""
    return f"{_clock(local)} {local.tzinfo}{offset}"


@cache
def _zone(text: str) -> tzinfo:
    if not text:
        raise RetroGamerError(
            "The due date has no time zone.", "Without one, work could be called late that is not.", EXAMPLES
        )
    if text.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if match := OFFSET.fullmatch(text):
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        if offset <= WIDEST_OFFSET:
            return timezone(-offset if match["sign"] == "-" else offset)
    names = {name.lower(): name for name in available_timezones()}
    if name := names.get(text.lower().replace(" ", "_")):
        return ZoneInfo(name)
    raise RetroGamerError(
        f"There is no time zone called {text!r}.",
        "A zone is an offset from UTC, or a region and a city. An abbreviation such as CST can mean several.",
        f"{did_you_mean(text, names.values())}{EXAMPLES}",
    )


def _clock(time: datetime) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00")
