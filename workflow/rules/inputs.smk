# Bring public files and the user's own to the jobs. Both rules run where the workflow started.


rule download:
    """Fetch a source by address and checksum, from a mirror if one has it."""
    output:
        file=update(local("resources/downloads/{file,[^/]+}")),
    log:
        local(resolve("results/logs/download/{file}.log")),
    benchmark:
        local(resolve("results/logs/download/{file}.tsv"))
    localrule: True
    conda:
        ENVIRONMENT
    params:
        # As a function of `output`, a new mirror is no reason to download again.
        mirrors=lambda w, output: [f"--mirror={mirror}" for mirror in launch.config.mirrors],
    shell:
        "graphkin fetch {wildcards.file:q} {params.mirrors:q} --out {output.file:q} &> {log:q}"


rule copy_input:
    """Upload an input to the bucket, or copy one that is dated in the future."""
    input:
        download=lambda w: [
            local(path) for path in [get_copy_source(w)] if path.startswith(DOWNLOADS)
        ],
    output:
        file=resolve("results/work/inputs/{digest,[0-9a-f]+}/{file}"),
    log:
        local(resolve("results/logs/copy_input/{digest}/{file}.log")),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        source=lambda w, output: get_copy_source(w),
        checksum=lambda w, output: launch.inputs.checksums.get(get_copy_source(w), ""),
    shell:
        "graphkin step copy --sha256={params.checksum} --out {output.file:q} -- {params.source:q}"
        " &> {log:q}"
