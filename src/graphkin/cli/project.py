"""`graphkin init` and `graphkin run`."""

import argparse
import shutil
from codecs import BOM_UTF8
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

from graphkin.cli.common import Commands, add_command, build_flag_settings, count_available_cores
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.home import HOME
from graphkin.io.results.output_file import OutputFile
from graphkin.io.results.policy import OverwritePolicy
from graphkin.io.results.signatures import is_snakemake_report
from graphkin.io.results.staging import create_staging_directory
from graphkin.io.results.write import write_text
from graphkin.options.clustering import ClusterOptions
from graphkin.options.ranking import RankOptions

INIT_EXAMPLES = """
    graphkin init demo                      # the offline example
    graphkin init papers --from study       # the two papers' experiments
    graphkin init mine --network string:4932 --genes TPS1 TPS2 TSL1
    graphkin init mine --network net.tsv --sets complexes.gmt   # compare ranking methods
    graphkin init mine --expression tumours.tsv --labels known.tsv
"""
RUN_EXAMPLES = """
    graphkin run                            # everything in config.yaml, on all cores
    graphkin run --dry-run                  # what would run, and why
    graphkin run fetch                      # only the downloads
    graphkin run --profile slurm            # on a cluster

All other options are Snakemake's; `snakemake --help` lists them.
"""
USER_FILE_OPTIONS: tuple[str, ...] = ("network", "names", "genes", "genes_file", "sets", "pick")
USER_FILE_OPTIONS += ("expression", "labels", "constraints", "k")
SNAKEFILE = """\
# `snakemake` and `graphkin run` both run this file. The analysis itself is set in config.yaml.
from graphkin.home import HOME


include: HOME / "Snakefile"


# Append your own rules below, and list their outputs here.
rule targets:
    default_target: True
    input:
        rules.all.input,
"""
PROFILE = Path("profiles", "default", "config.yaml")
# By profile, its extra and the plugins that that brings.
PLUGINS = {
    "slurm": ("slurm", ["executor_plugin_slurm"]),
    "kubernetes": ("kubernetes", ["executor_plugin_kubernetes", "storage_plugin_s3"]),
    "aws-batch": ("aws", ["executor_plugin_aws_batch", "storage_plugin_s3"]),
    "google-batch": ("google", ["executor_plugin_googlebatch", "storage_plugin_s3"]),
}


def register(commands: Commands) -> None:
    parser = add_command(commands, "init", run_init, INIT_EXAMPLES)
    parser.add_argument("directory", type=Path, metavar="DIR", help="the directory to set up")
    parser.add_argument(
        "--from",
        dest="template",
        choices=[
            "example",
            "study",
            "ranking-benchmarks",
            "pathway-benchmarks",
            "clustering-benchmarks",
        ],
        help="a bundled config to start from (default: example)",
    )
    add = parser.add_argument_group("or start from your own files").add_argument
    declared = RankOptions.get_declarations() | ClusterOptions.get_declarations()
    for name in USER_FILE_OPTIONS:
        add(declared[name].flag, **build_flag_settings(replace(declared[name], default=None)))

    parser = add_command(commands, "run", run_workflow, RUN_EXAMPLES)
    parser.add_argument("--full-log", action="store_true", help="show all that Snakemake logs")
    parser.set_defaults(snakemake_arguments=[])


def run_init(options: argparse.Namespace) -> None:
    """Set up an analysis directory with a commented config.yaml and a Snakefile."""
    from graphkin.workflow.templates import build_user_config, read_bundled_config

    directory, config = options.directory, options.directory / "config.yaml"
    if config.exists(follow_symlinks=False):
        raise GraphkinError(f"{config} already exists. Edit it, or name another directory.")
    user_options = {key: value for key, value in vars(options).items() if value is not None}
    del user_options["run"], user_options["directory"]
    if options.template and len(user_options) > 1:
        raise GraphkinError("Start either from a bundled config (--from) or from your own files.")
    if user_options and not options.template:
        text = build_user_config(directory, **user_options)
    else:
        text = read_bundled_config(directory, options.template or "example")
    write_text(text, config)
    profile = (HOME / PROFILE).read_text("utf-8") + "cores: all  # unless --cores is given\n"
    if (directory / "Snakefile").exists(follow_symlinks=False):
        emit("snakefile_kept", path=directory / "Snakefile")
    else:
        write_text(SNAKEFILE, directory / "Snakefile")
        if not (directory / PROFILE).exists(follow_symlinks=False):
            write_text(profile, directory / PROFILE)
    emit("project_created", config=config, directory=directory)


def run_workflow(options: argparse.Namespace) -> int:
    """Run the workflow on the config.yaml in this directory."""
    from snakemake.cli import args_to_api, parse_args

    from graphkin.workflow.console import filter_console

    words = [
        *_choose_defaults(options.snakemake_arguments),
        *_resolve_bundled_profile(options.snakemake_arguments),
    ]
    parser, flags = parse_args(words)
    directory = Path(flags.directory or ".").resolve()
    is_default = Path(flags.snakefile) == HOME / "Snakefile"
    if is_default and not flags.configfile and not (directory / "config.yaml").is_file():
        raise GraphkinError(f"{directory} has no config.yaml. `graphkin init DIR` makes one.")
    flags.configfile = [_convert_to_utf8(Path(file), directory) for file in flags.configfile or ()]
    flags.targets = [target.rstrip("/").removeprefix("./") for target in flags.targets]
    if not (flags.cores or flags.jobs):
        flags.cores = count_available_cores()
    if flags.default_storage_provider:
        if not flags.default_storage_prefix:
            raise GraphkinError(
                "Cloud jobs keep their files in a bucket. Name it with "
                "--default-storage-prefix s3://BUCKET/FOLDER."
            )
        if is_default and not flags.dryrun:  # a node has the packaged workflow at another path
            flags.snakefile = directory / ".graphkin" / "Snakefile"
            write_text(SNAKEFILE, flags.snakefile)
    # Any of these asks for something to read.
    prints_listing = (
        flags.dryrun or flags.verbose or flags.printshellcmds or flags.lint or flags.list_rules
    )
    filter_console(is_brief=not (options.full_log or prints_listing or flags.list_target_rules))
    if not flags.report:
        return 0 if args_to_api(flags, parser) else 1
    # Snakemake would replace any file of that name.
    path = directory / flags.report
    report = OutputFile(path, "--report", "run report", OverwritePolicy(), is_snakemake_report)
    report.check()
    with create_staging_directory() as staging_directory:
        flags.report = staging_directory / path.name
        succeeded = args_to_api(flags, parser)
        if succeeded and flags.report.exists():
            with report.stage() as staged_path:
                shutil.copyfile(flags.report, staged_path)
    return 0 if succeeded else 1


def _choose_defaults(words: list[str]) -> list[str]:
    """Snakemake's flags for the directory's own Snakefile and profile, or the packaged ones."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--profile")
    flags, _ = parser.parse_known_args(words)
    snakefile = flags.directory / "Snakefile"
    is_ours = snakefile.is_file() and b"graphkin.home" in snakefile.read_bytes()
    root = flags.directory.resolve() if is_ours else HOME
    profile = ((root if (root / PROFILE).is_file() else HOME) / PROFILE).parent
    if flags.profile in (None, "none"):
        return [f"--snakefile={root / 'Snakefile'}", f"--workflow-profile={profile}"]
    # A workflow profile would override the executor's, with its `cores`.
    return [f"--snakefile={root / 'Snakefile'}", "--workflow-profile=none", f"--profile={profile}"]


def _convert_to_utf8(config: Path, directory: Path) -> Path:
    """Return `config`, or a copy under `directory`: Snakemake reads it first, and only in UTF-8."""
    from graphkin.io.tables.files import decode_text

    if not config.is_file():
        raise GraphkinError(f"There is no config {config}.")
    text = decode_text(content := config.read_bytes(), str(config))
    if text.encode() == content.removeprefix(BOM_UTF8):
        return config
    write_text(text, copy := directory / ".snakemake" / "configs" / config.name)
    return copy


def _resolve_bundled_profile(words: list[str]) -> list[str]:
    """Let `--profile slurm` mean ours, unless this directory has one of that name."""
    split = [
        part for word in words for part in word.split("=", word.startswith("--profile=") and 1)
    ]
    for index, (flag, name) in enumerate(pairwise(list(split)), 1):
        if flag == "--profile" and (HOME / "profiles" / name).is_dir() and not Path(name).exists():
            extra, plugins = PLUGINS.get(name, ("", []))
            if missing := [plugin for plugin in plugins if not find_spec(f"snakemake_{plugin}")]:
                raise GraphkinError(
                    f"The profile {name} needs snakemake-{missing[0].replace('_', '-')}. In a "
                    f"clone of graphkin, run: pip install --constraint constraints.txt '.[{extra}]'"
                )
            split[index] = str(HOME / "profiles" / name)
    return split
