# Rank candidates, and compare methods by holding out known members.


rule rank:
    """The candidates for one query, with their evidence, and its modules and functions."""
    input:
        **get_inputs("queries", ranking_options.RankOptions),
        stale=force_if_stale("rank"),
    output:
        **keep_result("results/queries/{name}/candidates.tsv"),
    log:
        resolve("results/logs/rank/{name}.log"),
    benchmark:
        resolve("results/logs/rank/{name}.tsv")
    group:
        get_group("rank")
    conda:
        ENVIRONMENT
    threads: job_requests.get_threads
    resources:
        **job_requests.get_resources(mem_mb=3072),
    params:
        files=format_file_flags,
        options=lambda w: launch.tasks["queries"][w.name].format_flags(),
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin rank {params.files:q} {params.options} --threads {threads} --folder {params.out:q}"
        " --digest {params.digest} &> {log:q}"


rule annotate:
    """The known sets that each of some genes most likely belongs to."""
    input:
        **get_inputs("memberships", ranking_options.AnnotateOptions),
        stale=force_if_stale("annotate"),
    output:
        **keep_result("results/memberships/{name}/memberships.tsv"),
    log:
        resolve("results/logs/annotate/{name}.log"),
    benchmark:
        resolve("results/logs/annotate/{name}.tsv")
    group:
        get_group("annotate")
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(mem_mb=3072),
    params:
        files=format_file_flags,
        options=lambda w: launch.tasks["memberships"][w.name].format_flags(),
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin annotate {params.files:q} {params.options} --folder {params.out:q}"
        " --digest {params.digest} &> {log:q}"


rule evaluate:
    """Hold out the members of one shard's sets, for one method at one point of its grid."""
    input:
        **get_inputs("benchmarks", ranking_options.EvaluateOptions),
        stale=force_if_stale("evaluate"),
    output:
        ranks=keep("results/work/evaluate/{name}/{method}/{shard}-of-{shards}/ranks.tsv"),
        coverage=keep("results/work/evaluate/{name}/{method}/{shard}-of-{shards}/coverage.tsv"),
        record=keep("results/work/evaluate/{name}/{method}/{shard}-of-{shards}/run.json"),
    log:
        resolve("results/logs/evaluate/{name}/{method}/{shard}-of-{shards}.log"),
    benchmark:
        resolve("results/logs/evaluate/{name}/{method}/{shard}-of-{shards}.tsv")
    group:
        get_group("evaluate")
    conda:
        ENVIRONMENT
    threads: job_requests.get_threads
    resources:
        **job_requests.get_resources(mem_mb=3072, minutes=30),
    params:
        files=format_file_flags,
        options=format_method_flags,
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin evaluate {params.files:q} {params.options} --threads {threads}"
        " --shard {wildcards.shard}/{wildcards.shards} --out {params.out:q}"
        " --digest {params.digest} &> {log:q}"


for suffix, names in launch.layout.list_variants("benchmarks"):

    rule summarise:
        """Merge a benchmark's shards, methods and grid, with paired intervals over its sets."""
        name:
            f"summarise{suffix}"
        input:
            evaluations=list_evaluations,
            stale=force_if_stale(f"summarise{suffix}"),
        output:
            **keep_result("results/benchmarks/{name}/summary.tsv", names),
        log:
            resolve("results/logs/summarise/{name}.log"),
        benchmark:
            resolve("results/logs/summarise/{name}.tsv")
        group:
            get_group(f"summarise{suffix}")
        conda:
            ENVIRONMENT
        resources:
            **job_requests.get_resources(),
        params:
            evaluations=get_input_directories,
            options=lambda w: launch.tasks["benchmarks"][w.name].format_flags(
                ranking_options.SummaryOptions
            ),
            out=get_directory,
            digest=get_digest,
        shell:
            "graphkin summarise {params.evaluations:q} {params.options} --out {params.out:q}"
            " --digest {params.digest} &> {log:q}"
