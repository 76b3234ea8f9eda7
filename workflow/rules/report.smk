# Gather the results into tables and the report.


rule table:
    """One table of all benchmarks, or of all data sets: the papers' Table 2 and Table 1."""
    input:
        summaries=lambda w: launch.layout.list_summaries(w.name),
        stale=force_if_stale("table"),
    output:
        table=report(
            keep("results/tables/{name}.tsv"),
            caption="../report/table.rst",
            category="Tables",
            labels={"table": "{name}"},
        ),
        record=keep("results/tables/{name}.tsv.run.json"),
    log:
        resolve("results/logs/table/{name}.log"),
    benchmark:
        resolve("results/logs/table/{name}.tsv")
    wildcard_constraints:
        name=match_any(launch.layout.tables),
    group:
        get_group("table")
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(),
    params:
        column=lambda w: STACKED_TABLES[w.name][1],
        names=lambda w: list(launch.layout.tasks[STACKED_TABLES[w.name][0]]),
        digest=get_digest,
    shell:
        "graphkin step table {input.summaries:q} --column {params.column} --names {params.names:q}"
        " --out {output.table:q} --digest {params.digest} &> {log:q}"


rule report:
    """The report. It also writes results/figures and results/tables/papers, and archives those."""
    input:
        results=list_report_inputs,
        stale=force_if_stale("report", code="report"),
    output:
        page=report(keep("results/report.html"), caption="../report/page.rst", category="Report"),
        record=keep("results/report.html.run.json"),
        archive=resolve("results/work/report.tar"),
    log:
        resolve("results/logs/report.log"),
    benchmark:
        resolve("results/logs/report.tsv")
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(),
    params:
        results=get_input_directories,
        about=lambda w: [f"{result}={title}" for result, title in launch.layout.titles.items()],
        title=lambda w: launch.config.title or "",
        digest=get_digest,
    shell:
        "graphkin step report {params.results:q} --about {params.about:q} --title={params.title:q}"
        " --out {output.page:q} --archive {output.archive:q} --digest {params.digest} &> {log:q}"


rule extract:
    """One of the report's figures or tables. Their names depend on the results."""
    input:
        archive=resolve("results/work/report.tar"),
    output:
        file=keep(f"results/{{file,(figures|tables/papers)/{REPORT_FILE_PATTERN}}}"),
    log:
        resolve("results/logs/extract/{file}.log"),
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(),
    shell:
        "test -e {output.file:q} || tar -xOf {input.archive:q} {wildcards.file:q}"
        " > {output.file:q} 2> {log:q}"


rule refuse_orphan:
    """An earlier config's result is stale, so it cannot be a target or another job's input."""
    input:
        lambda w: sys.exit(
            f"graphkin: error: No entry of this config makes {w.path}; an earlier config did. "
            f"Name a current result, or move the file out of {Path(w.path).parent}."
        ),
    output:
        "{path}",
    wildcard_constraints:
        path=match_any(launch.layout.list_orphans()),


# Each directory of results is a target. As an output, Snakemake could delete the user's files in it.
for result_directory, result_files in launch.layout.list_directories().items():
    if not workflow.is_rule(result_directory):

        rule:
            name:
                result_directory
            input:
                result_files,
            localrule: True
