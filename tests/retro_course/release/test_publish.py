"""The student edition: what is in it, how it changes, and its links."""

import json
import re
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner
from support.classroom import cli, edit_notebook, hand_in, set_cell
from support.lessons import secrets_in
from support.pages import shell
from support.released import release_5f9e082

from retro_course.release import manifest
from retro_course.release.links import Repository
from retro_course.student.cli import main
from retro_gamer import RetroGamerError

URL = "https://github.com/school/rl"


def publish(folder, *options):
    return cli("publish", folder, "--repo", URL, *options)


@pytest.mark.slow
def test_the_student_edition_has_no_solution_hidden_test_answer_bank_or_teaching_note(course, tmp_path):
    publish(tmp_path / "out", "--hub", "https://hub.example.org")
    files = {
        path.relative_to(tmp_path / "out").as_posix(): path.read_text()
        for path in (tmp_path / "out").rglob("*")
        if path.is_file()
    }
    assert not [
        name
        for name in files
        if re.match("tests|course|source_notebooks|benchmarks|retro_course/(grading|edition|hand_in|marks)", name)
    ]
    texts = [
        " ".join("".join(c["source"]) for c in json.loads(text)["cells"]) if name.endswith(".ipynb") else text
        for name, text in files.items()
    ]
    everything = " ".join(" ".join(texts).split())
    assert not [secret for secret in secrets_in(course) if secret in everything] and "### BEGIN" not in everything
    readme = files["README.md"]
    assert readme.count("mybinder.org/v2/gh/school/rl/main") == readme.count("git-pull") == len(course.lessons())


@pytest.mark.slow
def test_publishing_again_updates_our_files_and_keeps_everyone_elses(course, tmp_path):
    out = tmp_path / "out"
    publish(out, "--lesson", "1,2")
    mine = hand_in(out, {"notebooks/01_frozen_lake/01_frozen_lake.ipynb": b"mine", "work/notes.txt": b"mine"})
    assert "Kept notebooks/01_frozen_lake" in publish(out, "--lesson", "1", "--lesson", "3", "--remove", "2")
    assert [path.read_bytes()[:4] for path in sorted([*mine.glob("notebooks/*/*"), *mine.glob("work/*")])] == [
        b"mine",
        b'{\n "',
        b"mine",
    ]
    assert CliRunner().invoke(main, ["publish", ".", "--repo", URL]).exit_code == 1


@pytest.mark.parametrize(
    "url",
    [
        URL,
        f"{URL}.git",
        f"{URL}/tree/main",
        "git@github.com:school/rl.git",
        "HTTPS://me:secret@www.GitHub.com/school/rl/",
    ],
)
def test_links_come_from_any_form_of_the_address(url):
    repository = Repository(url, hub="https://hub.example.org/hub/")
    assert (
        repository.binder("work/a b.ipynb")
        == "https://mybinder.org/v2/gh/school/rl/main?urlpath=lab%2Ftree%2Fwork%2Fa+b.ipynb"
    )
    link = urlsplit(repository.hub("notebooks/a.ipynb"))
    assert link.path == "/hub/user-redirect/git-pull"
    assert parse_qs(link.query) == {"repo": [URL], "branch": ["main"], "urlpath": ["lab/tree/rl/notebooks/a.ipynb"]}


def test_other_hosts_and_things_that_are_not_addresses():
    assert "/v2/git/https%3A%2F%2Fgit.example.org%2Fa%2Fb/" in Repository("https://git.example.org/a/b").binder("x")
    for url in ["school/rl", "https://github.com/a) [x](y"]:
        with pytest.raises(RetroGamerError, match="not a repository's address"):
            Repository(url)


@pytest.mark.parametrize(
    "given, url",
    [
        ("https://gitlab.com/school/year/rl/-/tree/main?ref_type=heads", "https://gitlab.com/school/year/rl.git"),
        ("git@gitlab.example.org:school/rl.git", "https://gitlab.example.org/school/rl.git"),
        ("ssh://git@git.example.org:2222/school/rl.git", "https://git.example.org/school/rl.git"),
        ("https://git.example.org:8443/school/rl/src/branch/main", "https://git.example.org:8443/school/rl"),
        ("https://bitbucket.org/school/rl/src/main/", "https://bitbucket.org/school/rl"),
        ("file:///srv/git/rl.git", "file:///srv/git/rl.git"),
    ],
)
def test_a_hub_link_pulls_what_git_can_clone_into_the_folder_that_it_opens(given, url):
    query = parse_qs(urlsplit(Repository(given, hub="https://hub.example.org").hub("a.ipynb")).query)
    folder = query.get("targetPath", [url.split("/")[-1]])
    assert (query["repo"], folder, query["urlpath"]) == ([url], ["rl"], ["lab/tree/rl/a.ipynb"])


@pytest.mark.parametrize("page", ["", "/", "/hub/home", "/hub/login?next=%2Fhub%2F", "/user/u1/lab/tree/a.ipynb"])
@pytest.mark.parametrize("hub", ["https://hub.example.org", "http://example.org:8000/jupyter"])
def test_any_page_of_a_hub_gives_its_address(hub, page):
    assert Repository(URL, hub=hub + page).hub("a").startswith(f"{hub}/hub/user-redirect/git-pull?")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != "__init__.py")


@pytest.mark.slow
def test_lessons_are_added_with_their_own_checks_and_removed_only_when_asked(course, tmp_path):
    out = tmp_path / "out"
    publish(out, "--lesson", "1")
    assert names_in(out / "autograder/checks") == ["frozen_lake", "worlds.py"] and not names_in(
        out / "autograder/drivers"
    )
    assert (out / "retro_gamer/training/dqn_trainer.py").exists()
    assert "git-pull" not in (out / "README.md").read_text() and "localhost" not in (out / "README.md").read_text()
    missing = subprocess.run(
        [sys.executable, "-c", "import autograder; autograder.check('update_q', print)"], cwd=out, capture_output=True
    )
    assert b"comes with its lesson" in missing.stderr

    set_cell(course.sources / "01_frozen_lake/01_frozen_lake.ipynb", "title", "# Half edited")
    assert "01_frozen_lake has changed since it was published" in publish(out, "--lesson", "3")
    assert "Half edited" not in (out / "notebooks/01_frozen_lake/01_frozen_lake.ipynb").read_text()
    shell(f"{sys.executable} -c \"import autograder; autograder.diagnose('update_q', print)\"", cwd=out)
    publish(out, "--remove", "3")
    assert names_in(out / "notebooks") == ["01_frozen_lake"] and not list(out.rglob("*update_q*"))


def test_a_picture_in_a_solution_is_not_published(small, tmp_path):
    def add_pictures(notebook):
        question, answer = notebook.cells[-2:]
        question.source += " ![](attachment:a%20b.png) ![](shown.png)"
        question.attachments = {"a b.png": {"image/png": "UVVFU1RJT04="}}
        answer.source = answer.source.replace("Because.", "![](attachment:s.png) ![](<my answer.png>)")
        answer.attachments = {"s.png": {"image/png": "U0VDUkVU"}}

    edit_notebook(small.sources / "plain/plain.ipynb", add_pictures)
    hand_in(small.sources / "plain", dict.fromkeys(["shown.png", "my answer.png", "plain.zip", "runs/a"], b"."))
    publish(tmp_path / "out")
    text = (tmp_path / "out/notebooks/plain/plain.ipynb").read_text()
    assert "UVVFU1RJT04=" in text and "U0VDUkVU" not in text
    assert names_in(tmp_path / "out/notebooks/plain") == ["plain.ipynb", "shown.png"]


def test_a_publish_that_a_full_disk_stopped_is_finished_by_the_next(small, tmp_path, monkeypatch):
    out = tmp_path / "out"
    publish(out)
    write = manifest.write_atomically

    def fills_up(path, content):
        write(path, content)
        if path.suffix == ".ipynb":
            raise OSError(28, "No space left on device")

    small.edit_lesson(test="assert double(5) == 10")
    with monkeypatch.context() as patch:
        patch.setattr(manifest, "write_atomically", fills_up)
        assert "No space left" in small.run("publish", out, exit_code=1)
    small.edit_lesson(test="assert double(6) == 12")
    cut = out / "retro_gamer/environments/engine.py"
    whole = cut.read_bytes()
    cut.write_bytes(whole[:1000])
    assert "Kept" not in small.run("publish", out)
    assert cut.read_bytes() == whole and "double(6)" in (out / "notebooks/plain/plain.ipynb").read_text()


@pytest.mark.slow
def test_publishing_for_a_hub_opens_and_closes_the_lesson_there(small, tmp_path):
    out = tmp_path / "out"
    assert "cannot reach your exchange" in publish(out, "--hub", "https://hub.example.org")
    with open(small.top / "nbgrader_config.py", "a") as config:
        config.write(f"c.Exchange.root = {str(tmp_path / 'shared')!r}")
    small.run("publish", out, "--lesson", "plain")
    assert names_in(tmp_path / "shared/rl/outbound") == ["plain"] and "git-pull" in (out / "README.md").read_text()
    small.run("publish", out, "--remove", "plain")
    assert not names_in(tmp_path / "shared/rl/outbound")


@pytest.mark.slow
def test_an_edition_from_5f9e082_keeps_its_lessons_and_loses_other_lessons_checks(course, tmp_path):
    out = tmp_path / "out"
    release_5f9e082(tmp_path / "old").run("publish", out, "--repo", URL, "--lesson", "1")
    before = (out / "notebooks/01_frozen_lake/01_frozen_lake.ipynb").read_bytes()
    assert "Kept" not in publish(out, "--lesson", "2")
    assert (out / "notebooks/01_frozen_lake/01_frozen_lake.ipynb").read_bytes() == before
    assert names_in(out / "autograder/checks") == ["bellman", "frozen_lake", "q_tables.py", "worlds.py"]
