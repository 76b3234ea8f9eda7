"""The layers that docs/contributing.md lists."""

import ast
import re

from graphkin.home import HOME, PACKAGE


def read_allowed_imports():
    """By package, the packages in its row's column "May import"."""
    text = (HOME / "docs/contributing.md").read_text()
    rows = re.findall(r"(?m)^\| `(\w+)/` \|[^|]*\|([^|]*)\|$", text)
    return {package: set(re.findall(r"`([\w.]+)`", imports)) for package, imports in rows}


def list_imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_each_package_imports_only_what_its_layer_allows():
    allowed = read_allowed_imports()
    assert allowed.keys() == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    common = {"__version__", "errors", "formatting", "home", "compute", "diagnostics"}
    violations = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for package, imports in allowed.items()
        for path in (PACKAGE / package).rglob("*.py")
        for name in list_imports(path)
        if name.startswith("graphkin.")
        and not f"{name}.".startswith(tuple(f"graphkin.{p}." for p in {package, *imports, *common}))
    ]
    assert not violations


def test_the_api_only_converts_and_wraps():
    assert sum(len(path.read_text().splitlines()) for path in PACKAGE.glob("api/**/*.py")) < 2000
