"""Which models answer, where, at what price and within what budget, and their maintenance."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from solver_dagster.core.config.off_peak import OffPeak, Weekday
from solver_dagster.core.config.section import BaseAddress, Choice, Section, Text, VariableName

EVERY_MODEL = "*"

_MODEL_NAME = re.compile(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9._:/@+-]{0,199}")


def is_model_name(name: str) -> bool:
    """A name goes into a request's path, so it is held to what providers really use."""
    return _MODEL_NAME.fullmatch(name) is not None


def _check_name(name: str) -> str:
    if not is_model_name(name):
        raise ValueError('must be the name of a model, such as "gemini-3.8-flash"')
    return name


def _by_model(value: object) -> object:
    """TOML reads an unquoted `gemini-3.8-flash` as the key `8-flash` in a table `gemini-3`."""
    if not isinstance(value, dict):
        return value
    joined: dict[str, object] = {}
    for name, entry in value.items():
        if isinstance(entry, dict) and entry and all(rest[:1].isdigit() for rest in entry):
            joined |= {f"{name}.{rest}": inner for rest, inner in entry.items()}
        else:
            joined[name] = entry
    return joined


def _limits(value: object) -> object:
    return _by_model(value) if isinstance(value, dict) else {EVERY_MODEL: value}


def _read_limit(value: object) -> int | None:
    text = str(value).strip().lower()
    if text == "unlimited":
        return None
    if not text.isdecimal():
        raise ValueError('must be a number of requests, or "unlimited"')
    return int(text)


ModelName = Annotated[str, AfterValidator(_check_name)]
_Limit = Annotated[int | None, BeforeValidator(_read_limit)]
_Limits = Annotated[dict[str, _Limit], BeforeValidator(_limits)]
_PerMillion = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Price(Section):
    """For a million tokens. Thinking is charged as output."""

    input: _PerMillion
    output: _PerMillion
    off_peak_input: _PerMillion | None = None
    off_peak_output: _PerMillion | None = None

    def cost(self, input_tokens: int, output_tokens: int, *, off_peak: bool) -> float:
        input_price, output_price = self.input, self.output
        if off_peak and self.off_peak_input is not None:
            input_price = self.off_peak_input
        if off_peak and self.off_peak_output is not None:
            output_price = self.off_peak_output
        return (input_tokens * input_price + output_tokens * output_price) / 1_000_000


class Patience(Section):
    timeout_seconds: float = Field(default=180, gt=0, le=3600)
    retries: int = Field(default=2, ge=0, le=10)
    retry_pause_seconds: float = Field(default=2, ge=0, le=60)


class Endpoint(Patience):
    """What `[model]` and each `[providers.<name>]` have in common."""

    timeout_seconds: float = Field(default=600, gt=0, le=3600)
    base_url: BaseAddress | None = None
    key_env: VariableName | None = None
    effort: Choice[Literal["none", "minimal", "low", "medium", "high", "xhigh"]] | None = None
    max_output_tokens: int | None = Field(default=None, ge=1)
    response_format: Choice[Literal["json_object", "json_schema"]] = "json_object"
    daily_requests: _Limits = Field(default_factory=dict)
    prices: Annotated[dict[str, Price], BeforeValidator(_by_model)] = Field(default_factory=dict)
    off_peak: OffPeak | None = None


class ModelSettings(Endpoint):
    provider: Choice[Literal["gemini", "openai_compatible", "replay"]] = "gemini"
    name: ModelName = "gemini-3.8-flash"
    fallbacks: tuple[ModelName, ...] = ("gemini-3.6-flash", "gemini-3.5-flash-lite")
    reserve: int = Field(default=7, ge=0)
    replies: Text = "replies"

    @model_validator(mode="before")
    @classmethod
    def _drop_gemini_defaults(cls, table: Any) -> Any:
        provider = table.get("provider", "") if isinstance(table, dict) else ""
        match str(provider).strip().lower():
            case "openai_compatible":
                return {"fallbacks": ()} | table
            case "replay":
                return {"name": "replay", "fallbacks": ()} | table
        return table

    @model_validator(mode="after")
    def _names_a_model(self) -> Self:
        if self.provider == "openai_compatible" and "name" not in self.model_fields_set:
            raise ValueError(
                'the openai_compatible provider needs `name`, such as "deepseek-flash"'
            )
        return self

    @property
    def chain(self) -> tuple[str, ...]:
        """The day's models, in the order in which they are tried."""
        return tuple(dict.fromkeys((self.name, *self.fallbacks)))


class ProviderSettings(Endpoint):
    """A further provider, for work that names one of its models."""

    provider: Choice[Literal["gemini", "openai_compatible"]] = "openai_compatible"
    models: tuple[ModelName, ...] = Field(min_length=1)


class JevSettings(Patience):
    base_url: BaseAddress | None = None
    model: ModelName = "jev-latest"
    timeout_seconds: float = Field(default=10, gt=0, le=3600)
    retry_pause_seconds: float = Field(default=0.5, ge=0, le=60)


class MaintenanceSettings(Section):
    enabled: bool = False
    weekday: Weekday = "mon"
    candidates: int = Field(default=3, ge=1, le=10)
    # Overflow, a time limit, a tree and a design problem: at most 12 requests, of a free 20.
    problems: tuple[Text, ...] = Field(
        default=(
            "total-freight-charge",
            "count-calm-stretches",
            "count-downhill-paths",
            "run-a-cloakroom",
        ),
        min_length=1,
    )
