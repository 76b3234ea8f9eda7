from graphkin.cli import program

raise SystemExit(program())
