# graphkin run --profile slurm [--default-resources slurm_account=NAME slurm_partition=NAME]
executor: slurm
jobs: 100
cores: 8  # the most that one large job asks for
local-cores: 2
retries: 2  # each try asks for more memory and time
resources: [turns=1]  # the small jobs of a group run one after another, on one core
set-resource-scopes: [turns=local]
latency-wait: 60
slurm-status-command: squeue  # sacct needs an accounting database, which not every cluster has
slurm-init-seconds-before-status-checks: 5
