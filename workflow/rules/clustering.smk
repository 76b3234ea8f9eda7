# Cluster, and measure how far the trees can be trusted.


rule resample:
    """One shard of a large analysis's resamples."""
    input:
        **get_inputs(
            "analyses",
            clustering_options.ClusterOptions,
            without=("names", "annotations", "ontology"),
        ),
        stale=force_if_stale("resample"),
    output:
        resamples=keep("results/work/resample/{name}/{shard}-of-{shards}/resamples.npz"),
        record=keep("results/work/resample/{name}/{shard}-of-{shards}/run.json"),
    log:
        resolve("results/logs/resample/{name}/{shard}-of-{shards}.log"),
    benchmark:
        resolve("results/logs/resample/{name}/{shard}-of-{shards}.tsv")
    group:
        get_group("resample")
    conda:
        ENVIRONMENT
    threads: job_requests.get_threads
    resources:
        **job_requests.get_resources(minutes=30),
    params:
        files=format_file_flags,
        options=lambda w: launch.tasks["analyses"][w.name].format_flags(),
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin cluster {params.files:q} {params.options} --threads {threads}"
        " --shard {wildcards.shard}/{wildcards.shards} --out {params.out:q}"
        " --digest {params.digest} &> {log:q}"


for suffix, names in launch.layout.list_variants("clusterings"):

    rule cluster:
        """The clusters, tree and support of one analysis, with the resamples that no shard did."""
        name:
            f"cluster{suffix}"
        input:
            **get_inputs("analyses", clustering_options.ClusterOptions),
            resamples=list_resamples,
            stale=force_if_stale(f"cluster{suffix}"),
        output:
            **keep_result("results/clusterings/{name}/clusters.tsv", names),
        log:
            resolve("results/logs/cluster/{name}.log"),
        benchmark:
            resolve("results/logs/cluster/{name}.tsv")
        group:
            get_group(f"cluster{suffix}")
        conda:
            ENVIRONMENT
        threads: job_requests.get_threads
        resources:
            **job_requests.get_resources(minutes=30),
        params:
            files=format_file_flags,
            options=lambda w: launch.tasks["analyses"][w.name].format_flags(),
            out=get_directory,
            digest=get_digest,
        shell:
            "graphkin cluster {params.files:q} {params.options} --no-figures --threads {threads}"
            " --out {params.out:q} --digest {params.digest} &> {log:q}"


rule assign:
    """Assign a data set's samples to the clusters of an analysis."""
    input:
        **get_inputs("assignments", clustering_options.AssignOptions),
        stale=force_if_stale("assign"),
    output:
        **keep_result("results/assignments/{name}/assigned.tsv"),
    log:
        resolve("results/logs/assign/{name}.log"),
    benchmark:
        resolve("results/logs/assign/{name}.tsv")
    group:
        get_group("assign")
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(),
    params:
        files=format_file_flags,
        options=lambda w: launch.tasks["assignments"][w.name].format_flags(),
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin assign {params.files:q} {params.options} --folder {params.out:q}"
        " --digest {params.digest} &> {log:q}"


rule stability:
    """For one data set and method: how well resamples agree, at each cut and share of labels."""
    input:
        **get_inputs("stability", clustering_options.ExperimentOptions),
        stale=force_if_stale("stability"),
    output:
        summary=keep("results/work/stability/{name}/{method}/summary.tsv"),
        distribution=keep("results/work/stability/{name}/{method}/distribution.tsv"),
        record=keep("results/work/stability/{name}/{method}/run.json"),
    log:
        resolve("results/logs/stability/{name}/{method}.log"),
    benchmark:
        resolve("results/logs/stability/{name}/{method}.tsv")
    group:
        get_group("stability")
    conda:
        ENVIRONMENT
    threads: job_requests.get_threads
    resources:
        **job_requests.get_resources(minutes=30),
    params:
        files=format_file_flags,
        options=lambda w: launch.tasks["stability"][w.name].format_flags(method=w.method),
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin stability {params.files:q} {params.options} --threads {threads}"
        " --out {params.out:q} --digest {params.digest} &> {log:q}"


rule stack:
    """A data set's stability rows, for all its methods."""
    input:
        rows=list_stability_rows,
        stale=force_if_stale("stack"),
    output:
        **keep_result("results/stability/{name}/summary.tsv"),
    log:
        resolve("results/logs/stack/{name}.log"),
    benchmark:
        resolve("results/logs/stack/{name}.tsv")
    group:
        get_group("stack")
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(),
    params:
        rows=get_input_directories,
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin step stack {params.rows:q} --out {params.out:q} --digest {params.digest} &> {log:q}"


rule compare:
    """The default against its rivals, on the same draws of labels."""
    input:
        **get_inputs("comparisons", clustering_options.CompareOptions),
        stale=force_if_stale("compare"),
    output:
        **keep_result("results/comparisons/{name}/summary.tsv"),
    log:
        resolve("results/logs/compare/{name}.log"),
    benchmark:
        resolve("results/logs/compare/{name}.tsv")
    group:
        get_group("compare")
    conda:
        ENVIRONMENT
    threads: job_requests.get_threads
    resources:
        **job_requests.get_resources(minutes=30),
    params:
        files=format_file_flags,
        options=lambda w: launch.tasks["comparisons"][w.name].format_flags(),
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin compare {params.files:q} {params.options} --threads {threads}"
        " --out {params.out:q} --digest {params.digest} &> {log:q}"


rule trees:
    """Two methods' trees of all samples, and without the sample that changes them most."""
    input:
        **get_inputs("stability", clustering_options.ExperimentOptions),
        stale=force_if_stale("trees"),
    output:
        **keep_result("results/trees/{name}/removal.tsv"),
    log:
        resolve("results/logs/trees/{name}.log"),
    benchmark:
        resolve("results/logs/trees/{name}.tsv")
    group:
        get_group("trees")
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(),
    params:
        step="trees",
        files=format_file_flags,
        options=lambda w: format_experiment_flags(w),
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin step {params.step} {params.files:q} {params.options} --out {params.out:q}"
        " --digest {params.digest} &> {log:q}"


# Semigraster's graph of the samples, before and after the walk.
use rule trees as sample_graph with:
    input:
        **get_inputs("stability", clustering_options.ExperimentOptions),
        stale=force_if_stale("sample_graph"),
    output:
        **keep_result("results/graphs/{name}/edges.tsv"),
    log:
        resolve("results/logs/sample_graph/{name}.log"),
    benchmark:
        resolve("results/logs/sample_graph/{name}.tsv")
    group:
        get_group("sample_graph")
    params:
        step="sample_graph",
        options=lambda w: format_experiment_flags(w, "semigraster"),
