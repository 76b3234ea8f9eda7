"""Run a command in this clone's environment, installing that first if need be.

    python3 scripts/in_env.py pytest

Needs the Python that `.python-version` names, which may stand beside a newer one, with its headers
and a C compiler. The environment is `.venv`, at the pinned versions.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PINS = ".python-version", "pyproject.toml", "constraints.txt"
# Runs in the target interpreter. Its base executable outlives an activated `.venv`.
PROBE = """
import importlib.util, json, sys, sysconfig
print(json.dumps({
    "executable": f"{sys.base_exec_prefix}/bin/python{sysconfig.get_python_version()}",
    "has_ensurepip": bool(importlib.util.find_spec("ensurepip")),
    "compiler": sysconfig.get_config_var("CC"),
    "header": sysconfig.get_path("include") + "/Python.h",
}))
"""


def find_interpreter() -> str:
    """Return the Python to install with, or exit with every prerequisite that is missing."""
    version = (ROOT / ".python-version").read_text().strip()
    try:
        python = json.loads(subprocess.check_output([f"python{version}", "-c", PROBE], cwd=ROOT))
    except (OSError, subprocess.CalledProcessError):
        sys.exit(f"graphkin needs python{version} on the PATH: uv python install {version}")
    compiler = (os.environ.get("CC") or python["compiler"]).split()[0]
    prerequisites = {
        f"the module ensurepip (Debian: python{version}-venv)": python["has_ensurepip"],
        f"the C compiler {compiler} (Debian: build-essential)": shutil.which(compiler),
        f"Python.h (Debian: python{version}-dev)": Path(python["header"]).is_file(),
    }
    if missing := [f"  - {name}\n" for name, is_present in prerequisites.items() if not is_present]:
        sys.exit(
            f"Cannot install graphkin into {ENVIRONMENT}. Missing:\n{''.join(missing)}"
            f"pip must compile Snakemake's dependency immutables for Python {version}. Install "
            "what is missing, or use conda-forge, which needs no compiler:\n"
            "  micromamba create -f environment.yml && micromamba activate graphkin"
        )
    return python["executable"]


def install_environment() -> None:
    pins = b"".join((ROOT / name).read_bytes() for name in PINS)
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(pins).hexdigest()[:12]}"
    if stamp.exists():
        return
    python = find_interpreter()
    print(f"Installing graphkin into {ENVIRONMENT}; this takes a minute or two.", file=sys.stderr)
    shutil.rmtree(ENVIRONMENT, ignore_errors=True)
    subprocess.run([python, "-m", "venv", ENVIRONMENT], cwd=ROOT, check=True)
    pip = [str(ENVIRONMENT / "bin" / "python"), "-m", "pip", "install", "--quiet"]
    if subprocess.call([*pip, "--constraint", "constraints.txt", "-e", ".[test]"], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    stamp.touch()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    install_environment()
    os.environ["PATH"] = f"{ENVIRONMENT / 'bin'}{os.pathsep}{os.environ['PATH']}"
    os.execvp(sys.argv[1], sys.argv[1:])
