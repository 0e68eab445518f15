"""The feedback pages of those who share a group's marks. Such a page must go when the marks are no longer shared."""

from pathlib import Path

from retro_course.marks.folders import Folders

MARKER = ".shared-by-retro-course"  # an empty file beside each such page


def mark_as_shared(page: Path) -> None:
    (page.parent / MARKER).touch()


def withdraw_pages(folders: Folders, name: str, pages: dict[str, Path], partners: list[str]) -> list[Path]:
    """Returns those that it removed. `pages` are all that have just been written, by student, as `name`."""
    pattern = folders.feedback("*").relative_to(folders.root) / MARKER
    written = set(pages.values())
    still_shared = {pages[student] for student in partners if student in pages}
    removed = []
    for marker in sorted(folders.root.glob(str(pattern))):
        page = marker.with_name(name)
        if page in still_shared:
            continue
        if page not in written:  # else it is now of their own work
            page.unlink(missing_ok=True)
            removed.append(page)
        marker.unlink()
    return removed
