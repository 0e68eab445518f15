"""A site inside a student edition, with a workflow that puts it on GitHub Pages."""

from retro_course.release.edition import TEMPLATES
from retro_course.release.links import Repository
from retro_course.site.archives import Files, under
from retro_course.site.building import Site

FOLDER = "site"
WORKFLOW = ".github/workflows/site.yml"


def files_to_publish(site: Site, repository: Repository) -> Files:
    files = under(FOLDER, site.files)
    files[WORKFLOW] = TEMPLATES.get_template("site_workflow.yml").render(branch=repository.branch).encode()
    return files


def how_to_deploy(repository: Repository) -> str:
    if address := repository.pages():
        return f"A push puts the site at {address}, once GitHub's Settings ▸ Pages ▸ Source is GitHub Actions."
    return f"The workflow that deploys the site is for GitHub. Elsewhere, put {FOLDER}/ on a web server that has https."
