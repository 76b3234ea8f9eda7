"""Every output option of every command, pointed at every kind of existing file."""

import argparse
import gzip
import os
import random
import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

import graphkin
from graphkin.cli import build_parser
from graphkin.io.results.manifests import EXPORT_MANIFEST
from graphkin.io.results.record import RECORD
from graphkin.io.sources import list_string_files

SEED_COUNT = int(os.environ.get("GRAPHKIN_SEQUENCES", 1))
DOWNLOAD = list_string_files(7227)[1]
QUERY = "--network net.tsv --genes G0 G1 G2"
EXPERIMENT = "--expression x.tsv --labels classes.tsv --method ward --draws 1"
# By command, its arguments, and two further ones that give different output.
COMMANDS = {
    "rank": (QUERY, "--top=2", "--top=3"),
    "modules": ("--network net.tsv --genes G0 G1 G2", "G3", "G4"),
    "enrich": ("--sets sets.gmt --genes G0 G1", "G2", "G7"),
    "annotate": (f"{QUERY} --sets sets.gmt", "--top=1", "--top=2"),
    "coexpression": ("--expression x.tsv", "--neighbours=2", "--neighbours=3"),
    "evaluate": ("--network net.tsv --sets sets.gmt", "--method=edge-sum", "--method=random-walk"),
    "summarise": ("evaluation", "--top-k=2", "--top-k=3"),
    "cluster": ("--expression x.tsv --runs 2 --no-figures", "--k=2", "--k=3"),
    "assign": ("--clusters clusters", "--expression=x.tsv", "--expression=y.tsv"),
    "stability": (f"{EXPERIMENT} --noise-draws 0", "--runs=2", "--runs=3"),
    "compare": (EXPERIMENT, "--labelled=0", "--labelled=20"),
    "report": ("evaluation", "--about=evaluation=a", "--about=evaluation=b"),
    "fetch": (DOWNLOAD, "--mirror=first", "--mirror=second"),
}


@dataclass(frozen=True)
class Case:
    command: str
    flag: str  # or the name of a result's method in Python
    is_directory: bool = False
    extra: str = ""
    suffix: str = ""

    @property
    def is_export(self):
        return self.is_directory and self.command == "report"


LIST_COMMANDS = "rank", "modules", "enrich", "annotate"
CASES = [
    *(
        Case(name, "--out")
        for name in (*LIST_COMMANDS, "coexpression", "assign", "report", "fetch")
    ),
    *(Case(name, "--folder", True) for name in (*LIST_COMMANDS, "assign")),
    *(Case(name, "--report") for name in LIST_COMMANDS),
    *(Case(name, "--out", True) for name in ("evaluate", "summarise", "stability", "compare")),
    Case("cluster", "--out", True),
    Case("cluster", "--out", True, "--shard=1/2"),
    Case("cluster", "--report", False, "--out=beside"),
    *(Case("report", flag, True, "--out=beside.html") for flag in ("--figures", "--tables")),
    *(
        Case("report", flag, False, "--out=beside.html", ".zip")
        for flag in ("--figures", "--tables")
    ),
    Case("rank", "write", True),
    Case("rank", "report"),
]


def test_the_cases_cover_every_output_option():
    (action,) = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    # Input files take argparse's own action only in --options and --mirror.
    flags = {
        (name, flag.option_strings[0])
        for name, parser in action.choices.items()
        for flag in parser._actions
        if flag.type is Path and flag.option_strings and type(flag) is argparse._StoreAction
    }
    expected = {(name, flag) for name, flag in flags if flag != "--options"}
    assert {(case.command, case.flag) for case in CASES if "-" in case.flag} == expected


class Scenario:
    """Runs one case against one target after another, in the working directory."""

    def __init__(self, case, generator, command, read_tree):
        self.case, self.generator, self.command = case, generator, command
        self.read_tree = lambda: read_tree(Path())
        self.paths = (Path(f"target{number}{case.suffix}") for number in count())
        self.written_names = []

    def run(self, path, variant=0, force=False, input_path=None):
        """Return the exit code and the messages."""
        case = self.case
        if not case.flag.startswith("-"):
            result = graphkin.explain(input_path or "net.tsv", ["G0", "G1"], top=2 + variant)
            try:
                getattr(result, case.flag)(path, force=force)
            except graphkin.GraphkinError as error:
                return 1, f"graphkin: error: {error}"
            return 0, ""
        arguments, *variants = COMMANDS[case.command]
        words = f"{case.command} {arguments} {variants[variant]} {case.extra}".split()
        words += [f"--options={input_path}"] if input_path else []
        code, _, messages = self.command(*words, case.flag, path, *["--force"] * force)
        return code, messages

    def assert_refused(self, path, **options):
        before = self.read_tree()
        code, messages = self.run(path, **options)
        assert code == 1 and messages.startswith("graphkin: error:"), messages  # before any note
        assert self.read_tree() == before

    def assert_written(self, path, **options):
        """Return the paths that were added, and those whose content changed."""
        before = self.read_tree()
        code, messages = self.run(path, **options)
        assert code == 0, messages
        after = self.read_tree()
        assert before.keys() <= after.keys()
        changed = {name for name in before if before[name] != after[name]}
        return [
            {Path(name) for name in names if not name.startswith("beside")}
            for names in (after.keys() - before.keys(), changed)
        ]

    def choose_paths(self):
        """Return an unused value for the option, and a file that it would write."""
        path = next(self.paths)
        if not self.case.is_directory:
            return path, path
        path.mkdir()
        return path, path / self.generator.choice(self.written_names)

    def make_user_content(self):
        return self.generator.choice(
            [b"my notes\n", b"a\tb\tweight\nA\tB\t0.5\n", b"{}", b"\0\xff"]
        )

    def check_own_output(self):
        """A rerun needs no flag, leaves no side file, and keeps a copy of any edit."""
        path = next(self.paths)
        added, _ = self.assert_written(path)
        files = sorted(file for file in added if file.is_file() and file.name != EXPORT_MANIFEST)
        self.written_names = [file.name for file in files]
        added, changed = self.assert_written(path, variant=1)
        assert changed and not added

        edited = self.generator.choice([file for file in files if file.name != RECORD])
        edited.write_bytes(content := edited.read_bytes() + b"\0" * 2 + b"my remark\n")
        added, _ = self.assert_written(path, force=self.generator.random() < 0.5)
        assert [file.read_bytes() for file in added] == [content]

    def check_copied_output(self):
        """Without its fingerprint, as from an earlier release, it still needs no flag."""
        self.assert_written(original := next(self.paths))
        copy = next(self.paths)
        if self.case.is_directory:
            shutil.copytree(original, copy, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(original, copy)
        shutil.rmtree(os.environ["GRAPHKIN_CACHE"], ignore_errors=True)
        added, changed = self.assert_written(copy, variant=1)
        expected = [] if self.case.is_directory else [original.read_bytes()]
        assert changed and [file.read_bytes() for file in added] == expected

    def check_user_file(self):
        path, file = self.choose_paths()
        file.write_bytes(self.make_user_content())
        self.assert_refused(path)
        assert self.assert_written(path, force=True)[1] == {file}

    def check_symbolic_link(self):
        path, link = self.choose_paths()
        (user_file := next(self.paths)).write_bytes(self.make_user_content())
        link.symlink_to(user_file.absolute())
        self.assert_refused(path)
        # An option's own link is followed. One inside a directory is never written through.
        expected = link if self.case.is_directory else user_file
        assert self.assert_written(path, force=True)[1] == {expected}

    def check_input(self):
        if self.case.command in ("report", "fetch"):  # the report's inputs are other results
            return
        content = b"{}" if self.case.flag.startswith("-") else Path("net.tsv").read_bytes()
        for make_link in None, Path.symlink_to, Path.hardlink_to:
            path, file = self.choose_paths()
            (input_path := next(self.paths).absolute() if make_link else file).write_bytes(content)
            if make_link:
                make_link(file, input_path)
            for force in False, True:
                self.assert_refused(path, input_path=input_path, force=force)

    def check_another_result(self):
        if self.case.is_export:  # its names differ from the result's, so both fit
            assert not self.assert_written(Path("other"), force=True)[1]
            return
        targets = [Path("other")]
        if not self.case.is_directory:
            targets = [*Path("other").iterdir(), *Path("evaluation").iterdir()]
        for target in targets:
            (link := next(self.paths)).symlink_to(target)
            for force in False, True:
                self.assert_refused(link, force=force)
                self.assert_refused(target, force=force)


@pytest.mark.parametrize("seed", range(SEED_COUNT))
@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c.command} {c.flag} {c.extra}{c.suffix}")
def test_no_foreign_content_is_lost_and_a_rerun_succeeds(case, seed, workspace, command, read_tree):
    for mirror in "first", "second":
        Path(mirror).mkdir()
        Path(mirror, DOWNLOAD).write_bytes(gzip.compress(f"#string_protein_id\t{mirror}".encode()))
    generator = random.Random(f"{case} {seed}")
    scenario = Scenario(case, generator, command, read_tree)
    scenario.check_own_output()
    checks = [
        scenario.check_copied_output,
        scenario.check_user_file,
        scenario.check_symbolic_link,
        scenario.check_input,
        scenario.check_another_result,
    ]
    for check in generator.sample(checks, len(checks)):
        check()
