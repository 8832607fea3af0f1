"""The project file, its migrations, and `recipe.json`. `docs/project-format.md` describes the format."""

from ggmdesk.project.files import SUFFIX, is_project, open_project, project_bytes
from ggmdesk.project.project import Project, StudyState

__all__ = ["SUFFIX", "Project", "StudyState", "is_project", "open_project", "project_bytes"]
