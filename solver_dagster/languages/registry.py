"""Which language a workspace's solutions are in."""

from solver_dagster.core.config.settings import Settings
from solver_dagster.languages.language import Language
from solver_dagster.languages.rust.language import Rust


def language_of(settings: Settings) -> Language:
    """This is cheap and cannot fail: a language looks for its tools only when it has to run one."""
    return Rust(settings)
