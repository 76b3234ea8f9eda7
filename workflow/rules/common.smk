# What all rules share. Each job records a digest of its code, options and inputs in its run.json,
# and `force_if_stale` reruns it when that digest, or one of its files, no longer matches.

from graphkin.api.result_files import list_result_files
from graphkin.home import HOME
from graphkin.io.results.signatures import REPORT_FILE_PATTERN
from graphkin.io.sources import list_string_files, parse_string_taxon
from graphkin.options import clustering as clustering_options, ranking as ranking_options
from graphkin.options.study import DATASET_FILES, YEAST_FILES
from graphkin.workflow.inputs import DOWNLOADS
from graphkin.workflow.launch import Launch
from graphkin.workflow.layout import DIRECTORIES, STACKED_TABLES, match_any
from graphkin.workflow.resources import ResourceRequests, get_shard_count

launch = Launch(workflow, config)
resolve = launch.layout.resolve
job_requests = ResourceRequests(workflow, launch.inputs.sum_megabytes)
ENVIRONMENT = str(HOME / "workflow/envs/graphkin.yaml")


def keep(path):
    """An output that survives a failed or killed job. With a bucket, its local copy does."""
    return resolve(path) if launch.inputs.is_remote else update(resolve(path))


def keep_result(path, names=None):
    """The table at results/KIND/{name}/, and the command's other files there, named by stem."""
    _, kind, _, table = path.split("/")
    names = list(launch.layout.tasks[kind]) if names is None else names
    options = launch.layout.tasks[kind][names[0]].options if names else None
    files = [table, *list_result_files(DIRECTORIES[kind][1], options)]
    directory = f"results/{kind}/{{name,{match_any(names)}}}"
    stems = {file: "record" if file == "run.json" else Path(file).stem for file in files}
    return {stem: keep(f"{directory}/{file}") for file, stem in stems.items()}


def force_if_stale(rule_name, code="analysis"):
    return lambda w: launch.force_if_stale(getattr(rules, rule_name).rule, dict(w.items()), code)


def get_digest(wildcards, input, output):
    return launch.jobs[output.record].format_digest(input)


def get_directory(wildcards, output):
    return os.path.dirname(output.record)


def get_input_directories(wildcards, input):
    return list(dict.fromkeys(map(os.path.dirname, input)))


def get_group(rule_name):
    """Small jobs share a submission, unless results feed entries: two groups could deadlock."""

    def get_name(wildcards):
        job = launch.get_job(getattr(rules, rule_name).rule, dict(wildcards.items()))
        may_group = workflow.resource_settings.nodes and not launch.layout.is_chained
        return rule_name if may_group and not job_requests.get_large_mb(job.list_inputs()) else None

    return get_name


def list_download_names(file):
    """For catalogue:NAME, or for string:TAXON, whose links come first."""
    if (taxon := parse_string_taxon(file)) is not None:
        return list_string_files(taxon)
    return [file.removeprefix("catalogue:")] if file.startswith("catalogue:") else []


def locate_downloads(*names):
    return [path for name in names for path in launch.locate(f"{DOWNLOADS}/{name}")]


def locate_file(file):
    """The path of a file that the config names, and then those that are read beside it."""
    if file.startswith("built:"):
        return [get_built_path(file)]
    return locate_downloads(*list_download_names(file)) or launch.locate(file)


def get_inputs(key, options, without=()):
    """An input for each file option, such as `network`, of the entries in the config's `key`."""

    def locate(wildcards, option):
        files = launch.tasks[key][wildcards.name].list_files(option)
        if option == "clusters":
            return [launch.layout.files[resolve(f"results/clusterings/{name}")] for name in files]
        return list(map(locate_file, files))

    declared = options.get_declarations()
    names = [name for name in declared if declared[name].file and name not in without]
    inputs = {name: lambda w, name=name: [paths[0] for paths in locate(w, name)] for name in names}
    companions = lambda w: [
        path for name in names for paths in locate(w, name) for path in paths[1:]
    ]
    return inputs | {"companions": companions}


def format_file_flags(wildcards, input):
    """Each named input as the flag of that name. Two flags take the file's directory."""
    return [
        f"--{name.replace('_', '-')}={Path(path).parent if name in ('clusters', 'resamples') else path}"
        for name, paths in input.items()
        for path in paths
        if name != "companions"
    ]


def count_shards(task, *options):
    """Jobs to split slow work into: as the entry says, or by the size of the user's files."""
    files = [file for option in options for file in task.list_files(option) if ":" not in file]
    paths = [path for file in files for path in locate_file(file)]
    return task.shards or get_shard_count(launch.inputs.sum_megabytes(paths))


def list_downloads(wildcards):
    launch.start()
    downloads = YEAST_FILES | DATASET_FILES
    names = [name for file in launch.layout.input_files for name in list_download_names(file)]
    names += [name for source in list_study_sources() for name in downloads.get(source, ())]
    locate_downloads(*names)  # which verifies those that are there
    return [local(f"{DOWNLOADS}/{name}") for name in names]


def get_copy_source(wildcards):
    return launch.inputs.copies[
        f"{launch.inputs.copy_directory}/{wildcards.digest}/{wildcards.file}"
    ]


def get_built_path(file):
    if (name := file.removeprefix("built:")) not in BUILT:
        sys.exit(
            f"graphkin: error: There is no {file}. The workflow builds only {', '.join(BUILT)}."
        )
    return resolve(BUILT[name])


def list_study_sources():
    """The directories under results/study that the config needs."""
    files = launch.layout.input_files
    names = [Path(get_built_path(file)).parent.name for file in files if file.startswith("built:")]
    return list(dict.fromkeys([*YEAST_FILES, *names] if "pronet" in names else names))


def get_methods(name):
    """A benchmark's methods, once for each combination of their settings: the grid of p."""
    methods = launch.tasks["benchmarks"][name].options.methods
    return {method.label.replace(" ", "_"): method for method in methods}


def format_method_flags(wildcards):
    method = get_methods(wildcards.name)[wildcards.method]
    options = dict.fromkeys(ranking_options.SummaryOptions.get_declarations()) | method.get_values()
    return launch.tasks["benchmarks"][wildcards.name].format_flags(method=method.name, **options)


def list_evaluations(wildcards):
    """Each shard reads the network again, so only slow methods gain from several."""
    task = launch.tasks["benchmarks"][wildcards.name]
    for label, method in get_methods(wildcards.name).items():
        shards = count_shards(task, "network", "sets") if method.slow or task.shards else 1
        for shard in range(1, shards + 1):
            directory = resolve(
                f"results/work/evaluate/{wildcards.name}/{label}/{shard}-of-{shards}"
            )
            yield from (f"{directory}/{file}" for file in ("ranks.tsv", "coverage.tsv", "run.json"))


def list_resamples(wildcards):
    """Under 25 runs do not repay reading the table again, so small analyses have no shards."""
    task = launch.tasks["analyses"][wildcards.name]
    shards = task.shards or min(count_shards(task, "expression"), (task.options.runs or 0) // 25)
    for shard in range(1, shards + 1) if shards > 1 else ():
        yield resolve(f"results/work/resample/{wildcards.name}/{shard}-of-{shards}/resamples.npz")


def list_stability_rows(wildcards):
    for method in launch.tasks["stability"][wildcards.name].options.method:
        for file in "summary.tsv", "distribution.tsv", "run.json":
            yield resolve(f"results/work/stability/{wildcards.name}/{method}/{file}")


def format_experiment_flags(wildcards, method=None):
    """For `method`, or else for the first two methods of the entry."""
    task = launch.tasks["stability"][wildcards.name]
    options = clustering_options.ExperimentOptions
    return task.format_flags(options, method=method or task.options.method[:2])


def list_report_inputs(wildcards):
    directories = [resolve(f"results/{result}") for result in launch.layout.titles]
    files = [file for directory in directories for file in launch.layout.files[directory]]
    for name in list_study_sources():
        stems = [f"{name}_classes"] if name in DATASET_FILES else []
        stems += ["screens", "size"] if name == "pronet" else []
        files += [resolve(f"results/study/{name}/{stem}.tsv") for stem in (name, *stems)]
        files.append(resolve(f"results/study/{name}/run.json"))
    return files
