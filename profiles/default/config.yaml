# Applies to every run.
nolock: true  # the Snakefile holds a lock that, unlike this one, does not outlive a killed run
rerun-incomplete: true
max-checksum-file-size: 1GB  # an input with a new date and the same content reruns nothing
show-failed-logs: true
scheduler: greedy  # the default starts a solver for every decision
# Off this machine each submission costs seconds, so this many small jobs of a rule share one.
group-components:
  parse_yeast: 5
  rank: 8
  annotate: 8
  evaluate: 8
  summarise: 8
  resample: 1
  cluster: 4
  stability: 4
  stack: 8
  trees: 4
  sample_graph: 4
  compare: 4
  table: 4
