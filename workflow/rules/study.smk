# The data of the two papers' study, and of the other bundled configs.
#
# Tran et al.:   download → parse_yeast → rebuild_pronet → evaluate → summarise → table
# Kraus et al.:  download → prepare_dataset → stability → stack → table

# What a config may name as built:NAME.
BUILT = {
    "pronet": "results/study/pronet/pronet.tsv",
    "mips": "results/study/mips/mips.tsv",
    "complexes": "results/study/interactome/interactome_classes.tsv",
    **{name: f"results/study/{name}/{name}.tsv" for name in DATASET_FILES},
    **{f"{name}-classes": f"results/study/{name}/{name}_classes.tsv" for name in DATASET_FILES},
}


rule parse_yeast:
    """The distinct pairs of one screen, or the members of the MIPS complexes."""
    input:
        source=lambda w: locate_downloads(*YEAST_FILES[w.name]),
        stale=force_if_stale("parse_yeast"),
    output:
        table=keep("results/study/{name}/{name}.tsv"),
        record=keep("results/study/{name}/run.json"),
    log:
        resolve("results/logs/parse_yeast/{name}.log"),
    benchmark:
        resolve("results/logs/parse_yeast/{name}.tsv")
    wildcard_constraints:
        name=match_any(YEAST_FILES),
    group:
        get_group("parse_yeast")
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(),
    params:
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin step yeast --name {wildcards.name} --source {input.source:q}"
        " --out {params.out:q} --digest {params.digest} &> {log:q}"


rule rebuild_pronet:
    """The graph: estimate each screen's reliability, and weigh the edges by it."""
    input:
        screens=expand(
            resolve("results/study/{name}/{name}.tsv"), name=["Uetz", "Ito", "Gavin", "Ho"]
        ),
        sets=resolve("results/study/mips/mips.tsv"),
        stale=force_if_stale("rebuild_pronet"),
    output:
        network=keep("results/study/pronet/pronet.tsv"),
        screens=keep("results/study/pronet/screens.tsv"),
        sizes=keep("results/study/pronet/size.tsv"),
        record=keep("results/study/pronet/run.json"),
    log:
        resolve("results/logs/rebuild_pronet.log"),
    benchmark:
        resolve("results/logs/rebuild_pronet.tsv")
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(),
    params:
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin step pronet --network {input.screens:q} --sets {input.sets:q}"
        " --out {params.out:q} --digest {params.digest} &> {log:q}"


rule prepare_dataset:
    """Parse a public cohort, such as the 83 SRBCT tumours, or simulate data with known classes."""
    input:
        source=lambda w: locate_downloads(*DATASET_FILES[w.name]),
        stale=force_if_stale("prepare_dataset"),
    output:
        table=keep("results/study/{name}/{name}.tsv"),
        classes=keep("results/study/{name}/{name}_classes.tsv"),
        record=keep("results/study/{name}/run.json"),
    log:
        resolve("results/logs/prepare_dataset/{name}.log"),
    benchmark:
        resolve("results/logs/prepare_dataset/{name}.tsv")
    wildcard_constraints:
        name=match_any(DATASET_FILES),
    conda:
        ENVIRONMENT
    resources:
        **job_requests.get_resources(),
    params:
        files=format_file_flags,
        seed=launch.config.seed,
        out=get_directory,
        digest=get_digest,
    shell:
        "graphkin step dataset --name {wildcards.name} {params.files:q} --seed {params.seed}"
        " --out {params.out:q} --digest {params.digest} &> {log:q}"
