"""Arranges an OpenAPI document for reading: operations by topic, each with its fields and a request to copy."""

import json
import shlex
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

Json = dict[str, Any]

_FIRST_TOPICS = ("Plans", "Jobs", "Items", "Assignments", "Results")
_LIMITS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "below {}",
    "maxLength": "up to {} characters",
    "maxItems": "up to {} entries",
}


class Word(NamedTuple):
    """A piece of a type's description. One that names an object links to it."""

    text: str
    is_object: bool = False


@dataclass(frozen=True)
class Field:
    name: str
    type: list[Word]
    is_required: bool
    description: str
    notes: list[str]


@dataclass(frozen=True)
class Shape:
    name: str
    description: str
    type: list[Word]
    fields: list[Field]


@dataclass(frozen=True)
class Reply:
    status: str
    description: str
    forms: list[list[Word]]


@dataclass(frozen=True)
class Operation:
    id: str
    method: str
    path: str
    summary: str
    description: str
    parameters: list[Field]
    body: list[Field]
    replies: list[Reply]
    example: str


class Reference:
    def __init__(self, document: Json, base_url: str) -> None:
        self.version: str = document["info"]["version"]
        self.base_url = base_url
        self._schemas: Json = document["components"]["schemas"]
        self.shapes = [
            Shape(name, schema.get("description", ""), _type(schema), _fields(schema))
            for name, schema in self._schemas.items()
        ]
        topics = defaultdict(list)
        for path, methods in document["paths"].items():
            for method, operation in methods.items():
                topics[operation.get("tags", ["Other"])[0]].append(self._operation(method.upper(), path, operation))
        self.topics = {name: topics[name] for name in (*_FIRST_TOPICS, *sorted(topics)) if name in topics}

    def _operation(self, method: str, path: str, operation: Json) -> Operation:
        content = operation.get("requestBody", {}).get("content", {})
        body = self._resolved(content.get("application/json", {}).get("schema", {}))
        return Operation(
            id=operation["operationId"],
            method=method,
            path=path,
            summary=operation["summary"].capitalize(),
            description=operation.get("description", ""),
            parameters=[_parameter(given) for given in operation.get("parameters", []) if given["in"] != "path"],
            body=_fields(body),
            replies=[_reply(status, reply) for status, reply in operation["responses"].items() if status < "400"],
            example=self._curl(method, path, operation, body),
        )

    def _curl(self, method: str, path: str, operation: Json, body: Json) -> str:
        needed = [given for given in operation.get("parameters", []) if given["in"] == "query" and given["required"]]
        query = "&".join(f"{given['name']}={given['name'].upper()}" for given in needed)
        url = self.base_url + "/".join(step.strip("{}").upper() if "{" in step else step for step in path.split("/"))
        lines = [f"curl {'' if method == 'GET' else f'-X {method} '}{shlex.quote(f'{url}?{query}' if query else url)}"]
        if operation.get("security"):
            lines.append('-H "Authorization: Bearer $KEY"')
        if body:
            lines += ["-H 'Content-Type: application/json'", f"-d {shlex.quote(_laid_out(self._example(body), 2))}"]
        elif "requestBody" in operation:
            lines.append("--data-binary @FILE")
        return " \\\n  ".join(lines)

    def _example(self, schema: Json) -> object:
        """The schema's own, or else the least that it requires."""
        schema = self._resolved(schema)
        if given := schema.get("examples") or schema.get("enum"):
            return _in_order(given[0], [field.name for field in _fields(schema)])
        if "anyOf" in schema:
            return self._example(schema["anyOf"][0])
        if "items" in schema:
            return [self._example(schema["items"])]
        if schema.get("type") == "object":
            return {
                name: self._example(field)
                for name, field in schema.get("properties", {}).items()
                if name in schema.get("required", ()) or "examples" in field
            }
        return {"string": "...", "boolean": True}.get(schema.get("type", ""), 1)

    def _resolved(self, schema: Json) -> Json:
        schema = next((branch for branch in schema.get("anyOf", []) if "$ref" in branch), schema)
        return self._schemas[_name(schema)] if "$ref" in schema else schema


def _in_order(example: object, names: list[str]) -> object:
    """The document has an example's keys in alphabetical order, which reads badly."""
    return (
        {name: example[name] for name in names if name in example} if isinstance(example, dict) and names else example
    )


def _laid_out(value: object, indent: int) -> str:
    """JSON in which whatever fits on a line stays on one."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(flat) + indent <= 52 or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        entries = [f"{json.dumps(key)}: {_laid_out(entry, indent + 2)}" for key, entry in value.items()]
    else:
        entries = [_laid_out(entry, indent + 2) for entry in value]
    margin = "\n" + " " * indent
    return flat[0] + ",".join(f"{margin}  {entry}" for entry in entries) + margin + flat[-1]


def _name(reference: Json) -> str:
    return str(reference["$ref"].rpartition("/")[2])


def _type(schema: Json) -> list[Word]:
    if "$ref" in schema:
        return [Word(_name(schema), is_object=True)]
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        return [word for branch in branches for word in (Word("or"), *_type(branch))][1:]
    if "enum" in schema or "const" in schema:
        return [Word(" | ".join(map(json.dumps, schema.get("enum") or [schema["const"]])))]
    if "prefixItems" in schema:
        return [Word(f"list of {len(schema['prefixItems'])} ×"), *_type(schema["prefixItems"][0])]
    if "items" in schema:
        return [Word("list of"), *_type(schema["items"])]
    values = schema.get("additionalProperties") or next(iter(schema.get("patternProperties", {}).values()), None)
    if isinstance(values, dict):
        return [Word("map to"), *_type(values)]
    return [Word(schema.get("format") or schema.get("type", "any"))]


def _notes(schema: Json) -> list[str]:
    notes = [
        text.format(f"{branch[key]:,.15g}")
        for branch in schema.get("anyOf", [schema])
        for key, text in _LIMITS.items()
        if key in branch
    ]
    has_default = not isinstance(schema.get("default"), dict | list | None)
    return [f"default {json.dumps(schema['default'])}", *notes] if has_default else notes


def _fields(schema: Json) -> list[Field]:
    fields = [
        Field(name, _type(field), name in schema.get("required", ()), field.get("description", ""), _notes(field))
        for name, field in schema.get("properties", {}).items()
    ]
    return sorted(fields, key=lambda field: not field.is_required)


def _parameter(given: Json) -> Field:
    schema = given["schema"]
    notes = [f"in the {given['in']}", *_notes(schema)]
    return Field(given["name"], _type(schema), given["required"], given.get("description", ""), notes)


def _reply(status: str, reply: Json) -> Reply:
    forms = [
        _type(content.get("schema", {})) if media_type == "application/json" else [Word(media_type)]
        for media_type, content in reply.get("content", {}).items()
    ]
    return Reply(status, reply["description"], forms)
