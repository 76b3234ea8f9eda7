# graphkin run --profile kubernetes --default-storage-prefix s3://BUCKET/FOLDER --container-image IMAGE
executor: kubernetes
default-storage-provider: s3
jobs: 100
cores: 8  # the most that one large job asks for
local-cores: 2
retries: 2  # each try asks for more memory and time
resources: [turns=1]  # the small jobs of a group run one after another, on one core
set-resource-scopes: [turns=local]
