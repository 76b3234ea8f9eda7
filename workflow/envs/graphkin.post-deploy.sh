#!/usr/bin/env bash
# The command runs the very graphkin that reads the Snakefile, on this environment's libraries, so
# the environment cannot fall behind it.
set -euo pipefail
cat >"$CONDA_PREFIX/bin/graphkin" <<'END'
#!/usr/bin/env python
import os
import sys
from importlib.util import module_from_spec, spec_from_file_location

spec = spec_from_file_location("graphkin", f"{os.environ['GRAPHKIN_PACKAGE']}/__init__.py")
sys.modules["graphkin"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["graphkin"])

from graphkin.cli import program

sys.exit(program())
END
chmod +x "$CONDA_PREFIX/bin/graphkin"
