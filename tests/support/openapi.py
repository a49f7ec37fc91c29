"""The server's OpenAPI description."""

from typing import Any

import jsonschema
import yaml

from support.folders import CHECKOUT

TEXT = (CHECKOUT / "docs/openapi.yaml").read_text()
SPEC = yaml.safe_load(TEXT)
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in SPEC["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}


def check_against(schema: dict[str, Any], value: object) -> None:
    jsonschema.validate(value, {**schema, "components": SPEC["components"]})
