import pytest

from solver_dagster.core.errors import BadInput, BadKey, ConfigError
from solver_dagster.core.models.providers import configured_providers, find_provider

CHAT = '[model]\nprovider = "OpenAI_Compatible"\nname = "m"\n'
BESIDE = '[providers.my-lab]\nmodels = ["qwen-4", "gemini-tuned"]\n'


@pytest.mark.parametrize(
    ("model", "provider"),
    [
        ("gemini-3.6-flash", "gemini"),
        ("gemini-4-pro", "gemini"),
        ("gemini-tuned", "my-lab"),
        ("qwen-5", "my-lab"),
        ("gpt-5.5", None),
        ("gemini-x/../../files", None),
        ("gemini-x?key=1", None),
        ("", None),
    ],
)
def test_who_serves_a_model(desk, model, provider):
    found = find_provider(desk(BESIDE).workspace.settings, model)
    assert (found and found.name) == provider


def test_asking_a_model_that_nothing_serves_names_the_mend(desk):
    with pytest.raises(BadInput, match=r"gpt-5\.5.*\[providers\.<name>\]"):
        desk().ask(model="gpt-5.5")


@pytest.mark.parametrize(
    ("config", "variable"),
    [
        ("", "GEMINI_API_KEY"),
        (CHAT, "OPENAI_API_KEY"),
        (CHAT + 'base_url = "https://api.deepseek.com"', "DEEPSEEK_API_KEY"),
        (CHAT + 'key_env = "LAB_KEY"', "LAB_KEY"),
        (BESIDE, "MY_LAB_API_KEY"),
    ],
)
def test_a_missing_key_is_named(desk, config, variable):
    with pytest.raises(BadKey, match=f"{variable} is not set"):
        configured_providers(desk(config).workspace.settings)[-1].key()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[model]\nprovider = "openai_compatible"', "needs `name`"),
        ('[model]\nname = "two words"', "`model.name`: must be the name of a model"),
        ("[model]\ndaily_requests = -1", "must be a number of requests"),
        ("[model]\ndaily_requests = true", "must be a number of requests"),
        ("[model]\nprices.m = { input = 1 }", "`model.prices.m.output` is missing"),
        ("[providers.lab]", "`providers.lab.models` is missing"),
        ('[model]\noff_peak = "deepseek"', "the presets are deepseek-2026-12"),
        ('[model.off_peak]\npeak = ["9-12"]', "two different times of day"),
        ('[model.off_peak]\npeak = ["09:00-25:00"]', "two different times of day"),
        ('[model.off_peak]\npeak = []\nholidays = "Atlantis"', "must be a country code"),
        ("[schedule]\nflexible = true", "must give a deadline"),
        ('[schedule]\nflexible = "soon"', "must be a length of time"),
    ],
)
def test_wrong_settings_are_explained(desk, config, message):
    with pytest.raises(ConfigError) as failure:
        desk(config)
    assert message in str(failure.value)
