"""Put a project in one file, for handing in."""

import zipfile
from pathlib import Path

LEFT_OUT = {"runs", "feedback", "__pycache__"}


def pack(name: str) -> None:
    """Zip the working directory, without its runs, feedback, other zips and hidden files."""
    files = [path for path in sorted(Path().rglob("*")) if path.is_file() and path.suffix != ".zip"]
    files = [path for path in files if not any(part in LEFT_OUT or part.startswith(".") for part in path.parts)]
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in files:
            archive.write(path)
    print(f"{name} holds {len(files)} files, as they were last saved.")
