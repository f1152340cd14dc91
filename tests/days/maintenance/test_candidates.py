import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.models.client import Listing
from solver_dagster.core.models.providers import configured_providers
from solver_dagster.days.maintenance.health import candidates_for

CATALOGUE = (
    "gemini-3.6-flash",
    "gemini-3.9-flash",
    "gemini-3.10-flash",
    "gemini-4-flash-preview",
    "gemini-4-flash-lite",
    "gemini-4-pro",
    "gemini-4-flash-tts",
    "gemini-4-flash-image",
    "gemini-5-flash?key=1",
    "gemma-4-31b-it",
)


@pytest.mark.parametrize(
    ("model", "order"),
    [
        (
            "gemini-3.8-flash",
            ["3.10-flash", "3.9-flash", "4-flash-lite", "4-pro", "4-flash-preview"],
        ),
        (
            "gemini-3.5-flash-lite",
            ["4-flash-lite", "3.10-flash", "3.9-flash", "4-pro", "4-flash-preview"],
        ),
    ],
)
def test_the_nearest_stable_model_comes_first_and_unfit_ones_never(model, order):
    [provider] = configured_providers(Settings())
    found = candidates_for(model, Listing(provider, CATALOGUE))
    assert found == [f"gemini-{name}" for name in order]
