# graphkin run --profile google-batch --default-storage-prefix s3://BUCKET/FOLDER --container-image IMAGE
#   --googlebatch-project PROJECT --googlebatch-region REGION
executor: googlebatch
default-storage-provider: s3
jobs: 100
cores: 8  # the most that one large job asks for
local-cores: 2
retries: 2  # each try asks for more memory and time
resources: [turns=1]  # the small jobs of a group run one after another, on one core
set-resource-scopes: [turns=local]
googlebatch-image-family: batch-cos-stable-official  # the family that runs a container
googlebatch-image-project: batch-custom-image
googlebatch-retry-count: 0  # its retry would ask for no more than the try that failed
# The plugin follows each job with `python3 -m pip install`, which needs a package index and hides
# the job's exit status. This ends the script there, with that status.
precommand: "python3() { exit; }"
