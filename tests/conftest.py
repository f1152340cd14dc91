import os

import pytest
from hypothesis import HealthCheck, settings

from tests.world import make_world

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

OUTSIDE_SETTINGS = ("GEMINI_", "GOOGLE_", "TYPESAFE_", "SONAR_", "GITHUB_", "JIRA_", "OPENAI_")


@pytest.fixture(autouse=True, scope="session")
def no_real_keys():
    """No test can reach a live service with the keys of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith((*OUTSIDE_SETTINGS, "DEEPSEEK_", "SOLVER_", "DAGSTER_")):
                patch.delenv(name)
        yield


@pytest.fixture
def world(tmp_path):
    with make_world(tmp_path) as made:
        yield made
