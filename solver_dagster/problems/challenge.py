"""Challenge files: a problem as a solutions repository stores it, in a manifest and a body."""

import json
import re
from collections.abc import Callable
from datetime import date
from pathlib import PurePosixPath
from typing import Any

import httpx

from solver_dagster.core.config.files import MAX_FILE_BYTES, validate
from solver_dagster.core.errors import BadInput
from solver_dagster.core.network import BoundedClient, Transient, retry_after, with_retries
from solver_dagster.core.text import short_line
from solver_dagster.problems.challenge_format import (
    MAX_EXAMPLES,
    Body,
    ChallengeManifest,
    fold_keys,
)
from solver_dagster.problems.documents import parse_object
from solver_dagster.problems.examples import find_examples, write_input
from solver_dagster.problems.identity import is_slug, slug_in_url, split_id
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.judgeable import make_judgeable
from solver_dagster.problems.problem import Example, Problem, Unsupported
from solver_dagster.problems.stub import NoDriver, is_well_formed, read_stub, signature
from solver_dagster.problems.visibility import visible_text, without_planted_text

BODY_TIMEOUT_SECONDS = 30

_FETCHED = "authorized-integration"


def read_challenge(manifest_path: str, read: Callable[[str], str]) -> Problem:
    """`read` gives the text of a file by its path in the repository."""
    try:
        return _read_challenge(manifest_path, read)
    except BadInput as error:
        raise BadInput(str(error), reason="bad_challenge") from error


def leetcode_slug(manifest: dict[str, Any]) -> str | None:
    """The slug to fetch afresh if this challenge is LeetCode's: stored text may lack exponents."""
    fields = {key: str(value or "").strip().lower() for key, value in fold_keys(manifest).items()}
    if slug := slug_in_url(fields.get("source_url", "")):
        return slug
    number, slug = split_id(fields.get("id", ""))
    is_fetched = fields.get("source_type") == _FETCHED and not fields.get("source_url")
    return slug if is_fetched and number is not None and is_slug(slug) else None


def challenge_files(
    problem: Problem, day: date, *, with_body: bool = True, language: str = "rust"
) -> dict[str, str]:
    """The manifest and the body of a supported problem, by their paths in the repository.

    `language` is LeetCode's name for the repository's, whose stub is kept beside Rust's.
    """
    interface = problem.interface
    assert interface is not None
    body_path = f"challenges/bodies/{problem.id}.json"
    manifest: dict[str, object] = {
        "id": problem.id,
        "title": problem.title,
        "leetcode_difficulty": problem.difficulty,
        "challenge_date": day.isoformat(),
        "source_type": _FETCHED if problem.from_leetcode else "maintainer",
        **({"source_url": problem.url} if problem.url else {}),
        "rust_supported": True,
        "rust_support_checked_at": day.isoformat(),
        "rust_signature": signature(interface.constructor or interface.methods[0]),
    }
    body = {
        "description": problem.statement,
        "constraints": _constraints_in(problem.statement) or ["See the description."],
        "examples": [_written(example, interface) for example in problem.examples[:MAX_EXAMPLES]],
        "rust_stub": problem.stub,
        **({"stubs": {language: problem.stubs[language]}} if language in problem.stubs else {}),
    }
    documents: dict[str, object] = {f"challenges/{problem.id}.json": manifest}
    if with_body:
        manifest["body_source"] = {"type": "local-json", "path": body_path}
        documents[body_path] = body
    return {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}


def _read_challenge(manifest_path: str, read: Callable[[str], str]) -> Problem:
    fields = parse_object(read(manifest_path), manifest_path)
    manifest = validate(ChallengeManifest, fields, origin=manifest_path)
    if PurePosixPath(manifest_path).stem.lower() != manifest.id:
        raise BadInput(f"{manifest_path}: the file must be named for its id, {manifest.id}.json")
    number, slug = split_id(manifest.id)
    problem = Problem(
        id=manifest.id,
        number=number,
        slug=slug,
        title=" ".join(visible_text(manifest.title).split()),
        difficulty=manifest.leetcode_difficulty,
        url=visible_text(manifest.source_url or "") or None,
        from_leetcode=leetcode_slug(fields) is not None,
    )
    if not manifest.rust_supported:
        no_rust = Unsupported(code="no-rust", detail="its manifest says that it has no Rust stub")
        return problem.model_copy(update={"unsupported": no_rust})
    origin, body_fields = _find_body(manifest, read) or (manifest_path, fields)
    body = validate(Body, body_fields, origin=origin)
    stub = _stub(manifest, body, manifest_path)
    interface = _declared_interface(stub, manifest_path)
    shown = [each for example in body.examples for each in example.shown(interface)]
    statement = without_planted_text(_statement(body, interface))
    stubs = {language: visible_text(text).strip() for language, text in body.stubs.items()}
    problem = problem.model_copy(update={"statement": statement, "stub": stub, "stubs": stubs})
    problem, faults = make_judgeable(problem, shown)
    # An author would want to know. LeetCode's examples were cut from a page by another tool.
    if faults and not problem.from_leetcode:
        raise BadInput(f"{origin}: {faults[0]}")
    return problem


def _find_body(
    manifest: ChallengeManifest, read: Callable[[str], str]
) -> tuple[str, dict[str, Any]] | None:
    source = manifest.body_source
    if source is None:
        return None
    if source.type == "local-json":
        path = source.repository_path
        return path, parse_object(read(path), path)
    origin = f"the body of {manifest.id}"
    text = with_retries(lambda: _download(source.url, origin), retries=2, pause_seconds=0.5)
    return origin, parse_object(text, origin)


def _download(url: str, origin: str) -> str:
    """Redirects are not followed: the manifest's author vouched for this address alone."""
    try:
        with BoundedClient(
            origin, timeout_seconds=BODY_TIMEOUT_SECONDS, max_body_bytes=MAX_FILE_BYTES
        ) as http:
            response = http.get(url)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise BadInput(f"{origin}: `body_source.url` is wrong: {short_line(str(error))}") from None
    answered = f"the server of {origin} answered with HTTP {response.status_code}"
    if response.status_code == 429 or response.is_server_error:
        raise Transient(answered, reason="body_unavailable", wait_seconds=retry_after(response))
    if not response.is_success:
        raise BadInput(f"{answered}; correct `body_source.url`")
    return response.text


def _stub(manifest: ChallengeManifest, body: Body, origin: str) -> str:
    if body.rust_stub:
        return visible_text(body.rust_stub).strip()
    if not manifest.rust_signature:
        raise BadInput(f"{origin}: `rust_signature` is missing")
    declared = visible_text(manifest.rust_signature).rstrip("{}; \n\t")
    return f"impl Solution {{\n    {declared} {{\n\n    }}\n}}"


def _declared_interface(stub: str, origin: str) -> Interface | None:
    if not is_well_formed(stub):
        raise BadInput(f"{origin}: its `rust_signature` or `rust_stub` is not valid Rust")
    try:
        return read_stub(stub)
    except NoDriver:
        return None


def _statement(body: Body, interface: Interface | None) -> str:
    """The description, with the examples and constraints unless it has its own."""
    description = visible_text(body.description).strip()
    has_examples = bool(find_examples(description.replace("*", "")))
    if has_examples and (body.rust_stub or _constraints_in(description)):
        return description
    parts = [description]
    for place, example in enumerate(body.examples, start=1):
        lines = [example.example or ""]
        if example.is_pair:
            (shown,) = example.shown(interface)
            lines = [f"Input: {shown.input}", f"Output: {shown.output}"]
        if example.explanation:
            lines.append(f"Explanation: {example.explanation}")
        parts += [f"**Example {place}:**", "\n".join(["```", *lines, "```"])]
    parts += ["**Constraints:**", "\n".join(f"- {line}" for line in body.constraints)]
    return visible_text("\n\n".join(parts))


def _constraints_in(statement: str) -> list[str]:
    _, heading, rest = statement.rpartition("Constraints:")
    return re.findall(r"(?m)^ *- (.+)", rest.partition("Follow")[0]) if heading else []


def _written(example: Example, interface: Interface) -> dict[str, str]:
    output = json.dumps(example.expected, separators=(",", ":"))
    if interface.in_place and interface.in_place.first_k:
        name = interface.methods[0].parameters[interface.in_place.parameter].name
        output = f"{len(example.expected)}, {name.removeprefix('r#')} = {output}"
    return {"input": write_input(example.args, interface), "output": output}
