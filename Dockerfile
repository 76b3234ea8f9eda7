# The image for cloud jobs, the same for every cloud:  docker build --tag IMAGE .

# Snakemake needs immutables, which has no wheel for Python 3.14. Only this stage has a compiler.
FROM python:3.14 AS build
COPY constraints.txt /opt/graphkin/constraints.txt
RUN pip wheel --no-cache-dir --no-deps --constraint /opt/graphkin/constraints.txt \
    --wheel-dir /opt/wheelhouse immutables

FROM python:3.14-slim
COPY --from=build /opt/wheelhouse /opt/wheelhouse
COPY . /opt/graphkin
RUN pip install --no-cache-dir --find-links /opt/wheelhouse \
    --constraint /opt/graphkin/constraints.txt "/opt/graphkin[anndata,s3]"
