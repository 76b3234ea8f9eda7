# graphkin: from public downloads or your own files to tables, figures and a report.

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/inputs.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/ranking.smk"
include: "workflow/rules/clustering.smk"
include: "workflow/rules/report.smk"


rule all:
    """Everything that the config asks for."""
    default_target: True
    input:
        [files[0] for files in launch.layout.files.values()],
        resolve("results/report.html"),
    localrule: True


rule fetch:
    """Every download that the config needs, for machines that go offline."""
    input:
        list_downloads,
    localrule: True


onstart:
    launch.start()
    os.environ.pop("GIT_DIR", None)


onerror:
    launch.finish(succeeded=False)


onsuccess:
    launch.finish(succeeded=True)
