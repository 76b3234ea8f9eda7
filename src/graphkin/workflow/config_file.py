"""Reading a config as typed. YAML would drop a repeated key, and read the gene 0123 as 83."""

import io
from pathlib import Path
from typing import Any

import yaml

from graphkin.errors import GraphkinError
from graphkin.io.tables.files import decode_text


class _Loader(yaml.SafeLoader):
    """Leaves each value as text, for its key's type to convert."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        lines: dict[str, int] = {}
        for key, _ in node.value:
            if (name := str(key.value)) in lines:
                raise GraphkinError(
                    f"{self.name} has the key {name} twice, on lines {lines[name]} and "
                    f"{key.start_mark.line + 1}. Merge the two, or remove one."
                )
            lines[name] = key.start_mark.line + 1
        return super().construct_mapping(node, deep)


for _kind in ("bool", "int", "float", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)


def read_config(path: str | Path) -> dict[str, Any]:
    with io.StringIO(decode_text(Path(path).read_bytes(), str(path)), None) as stream:
        stream.name = str(path)
        try:
            values = yaml.load(stream, _Loader)
        except yaml.YAMLError as error:
            raise GraphkinError(f"The config is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise GraphkinError(f"{path} holds no keys. `graphkin init DIR` writes a config.")
    return values
