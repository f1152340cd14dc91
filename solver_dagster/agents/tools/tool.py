"""A tool is a function, and a pydantic model that declares and checks its arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from solver_dagster.core.config.files import validate
from solver_dagster.core.errors import BadInput
from solver_dagster.core.models.messages import Tool


class Refused(Exception):
    """The call was not carried out. The model is told why, and goes on."""


class Stop(Exception):
    """A tool ends the conversation under the name `ending`. No later call is carried out."""

    def __init__(self, ending: str, text: str) -> None:
        super().__init__(text)
        self.ending = ending


class Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


@dataclass(frozen=True)
class Allowance:
    """What the conversation's limits leave for one call."""

    seconds: float
    characters: int


Given = TypeVar("Given", bound=Arguments)


@dataclass(frozen=True)
class AgentTool(Generic[Given]):
    name: str
    description: str
    arguments: type[Given]
    act: Callable[[Given, Allowance], str]
    writes: str | None = None
    """The argument whose text can end up in a file."""

    @property
    def declaration(self) -> Tool:
        schema = self.arguments.model_json_schema()
        properties = {
            name: {key: field[key] for key in ("type", "description") if key in field}
            for name, field in schema["properties"].items()
        }
        required = schema.get("required", [])
        parameters = {"type": "object", "properties": properties, "required": required}
        return Tool(self.name, self.description, parameters)

    def call(self, arguments: dict[str, Any], allowance: Allowance) -> str:
        try:
            given = validate(self.arguments, arguments, origin=f"wrong arguments for {self.name}")
        except BadInput as error:
            raise Refused(str(error)) from None
        return self.act(given, allowance)
