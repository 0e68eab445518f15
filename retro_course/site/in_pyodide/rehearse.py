"""Import what a student's kernel will, keep its bytecode, and then try each lesson's imports."""

import importlib
import json
import py_compile
import shutil
import site
import sys
import zipfile
from contextlib import chdir
from pathlib import Path

FOLDER = Path("/rehearsal")
SITE_PACKAGES = Path(site.getsitepackages()[0])
STANDARD_LIBRARY = Path(json.__file__).parents[1]
EVERY_START = ["autograder", "retro_gamer.widgets", "retro_gamer.experiments", "gymnasium.envs.toy_text"]


def start_a_kernel() -> None:
    shutil.unpack_archive(FOLDER / "site-packages.zip", SITE_PACKAGES)
    importlib.invalidate_caches()
    importlib.import_module("piplite")
    shell = importlib.import_module("pyodide_kernel").ipython_shell
    importlib.import_module("retro_start_up").prepare()
    shell.run_cell(f"import {', '.join(EVERY_START)}").raise_error()
    shell.run_cell("1 / 0")  # the first traceback imports a good deal


def keep_bytecode() -> None:
    """Compiling takes most of a start's time. Unpacking changes a file's date, so the date is not checked."""
    imported = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}
    checks = map(str, SITE_PACKAGES.glob("autograder/**/*.py"))
    with zipfile.ZipFile(FOLDER / "bytecode.zip", "w") as bytecode, zipfile.ZipFile(STANDARD_LIBRARY) as standard:
        for file in [*sorted(imported), *sorted(set(checks) - imported)]:
            path = Path(file)
            if path.suffix == ".py" and path.is_relative_to(SITE_PACKAGES):
                name = str(path.relative_to(SITE_PACKAGES))
                bytecode.writestr(name, compiled(file, file))
            elif path.suffix == ".py" and path.is_relative_to(STANDARD_LIBRARY):
                name = str(path.relative_to(STANDARD_LIBRARY))
                bytecode.writestr(name, compiled(standard.extract(name, "/tmp"), file))


def compiled(source: str, shown_as: str) -> bytes:
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(source, "/tmp/compiled", shown_as, doraise=True, invalidation_mode=unchecked)
    return Path("/tmp/compiled").read_bytes()


def lacking(lesson: str, imports: list[str]) -> list[str]:
    missing = set()
    with chdir(FOLDER / "notebooks" / lesson):
        importlib.invalidate_caches()
        for statement in imports:
            try:
                exec(statement, {})
            except ModuleNotFoundError as error:
                missing.add(str(error.name).partition(".")[0])
            except Exception as error:
                missing.add(f"working `{statement}` ({type(error).__name__}: {error})")
    forget_modules_in(FOLDER)
    return sorted(missing)


def forget_modules_in(folder: Path) -> None:
    """The next lesson may have a file of the same name."""
    for name, module in list(sys.modules.items()):
        if Path(getattr(module, "__file__", None) or "").is_relative_to(folder):
            del sys.modules[name]


def main() -> None:
    start_a_kernel()
    keep_bytecode()
    imports = json.loads((FOLDER / "imports.json").read_bytes())
    (FOLDER / "lacking.json").write_text(json.dumps({lesson: lacking(lesson, imports[lesson]) for lesson in imports}))


if __name__ == "__main__":
    main()
