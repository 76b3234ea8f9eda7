title: Stored by 0.1.0
seed: 3
networks: [{name: net, file: net.tsv, threshold: 0.6, network_layout: {header: no}}]
gene_sets:
  - {name: sets, file: sets.gmt, pick: [set0, set1, set2]}
  - {name: typed, members: {first: [G0, G1, G2], second: [G6, G7]}}
datasets: [{name: tumours, file: tumours.tsv, classes: classes.tsv}]
ranking:
  p: [1.5, 2]
  restart: [0.7]
  queries:
    - {name: hits, networks: [net], genes: [G0, G1, G2], top: 5}
    - {name: typed, networks: net, dataset: tumours, gene_sets: typed, method: random-walk, top: 3}
  benchmarks: [{name: bench, networks: [net], gene_sets: sets, methods: [p-laplacian, random-walk]}]
clustering:
  runs: 5
  draws: 2
  labelled: [20]
  analyses: [{name: groups, dataset: tumours, labels: known.tsv, k: 2, log: no}]
  stability: [{dataset: tumours, methods: [semigraster, ward], rows: [{cut: 10, constrained: 20}]}]
  comparisons: [tumours]
