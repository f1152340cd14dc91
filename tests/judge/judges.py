"""The default language, and judges with other limits."""

from solver_dagster.core.config.checks import JudgeSettings
from solver_dagster.core.config.settings import Settings
from solver_dagster.judge.judge import Judge
from solver_dagster.languages.registry import language_of

RUST = language_of(Settings())


def judge_with(**settings):
    return Judge(RUST, JudgeSettings(**settings))
