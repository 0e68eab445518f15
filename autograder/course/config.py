"""Where `configure` was first released. It lives in retro_course.release.config."""

from retro_course.release.config import configure

__all__ = ["configure"]
