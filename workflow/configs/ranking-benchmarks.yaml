# The default ranking method against the baselines, on real networks and catalogues.
title: Ranking benchmarks; kinship was tuned on all but the disease genes
results: results/ranking-benchmarks
seed: 0

networks:
  - {name: pronet, title: ProNet rebuild, file: "built:pronet"}
  - {name: krogan, title: Krogan extended, file: "catalogue:krogan2006_extended.txt"}
  - name: string
    title: yeast STRING (experimental ≥ 0.4)
    file: catalogue:4932.protein.physical.links.detailed.v12.0.txt.gz
    channel: experimental  # text mining and databases may already hold the answer
    threshold: 0.4
  - {name: bioplex, title: BioPlex 2, file: "catalogue:Huttlin-2017.txt", organism: "9606"}
  - {name: menche, title: Menche interactome, file: "catalogue:network.sif"}

gene_sets:
  - {name: mips, title: MIPS complexes, file: "built:mips"}
  - {name: cyc2008, title: CYC2008 complexes, file: "catalogue:CYC2008_complex.tab.txt"}
  - {name: corum, title: human CORUM complexes, file: "catalogue:coreComplexes.txt"}
  - {name: diseases, title: disease genes, file: "catalogue:disease_genes.tsv"}

ranking:
  p: [2]
  mu: 1
  restart: [0.15, 0.5, 0.7]
  top_k: [1, 5, 10, 20, 100]
  benchmarks:
    - name: pronet-mips
      networks: [pronet]
      gene_sets: mips
      methods: &methods [kinship, label-propagation, random-walk, p-laplacian, edge-sum]
    - {name: pronet-cyc2008, networks: [pronet], gene_sets: cyc2008, methods: *methods}
    - {name: krogan-mips, networks: [krogan], gene_sets: mips, methods: *methods}
    - {name: krogan-cyc2008, networks: [krogan], gene_sets: cyc2008, methods: *methods}
    - {name: string-cyc2008, networks: [string], gene_sets: cyc2008, methods: *methods}
    - {name: bioplex-corum, networks: [bioplex], gene_sets: corum, methods: *methods}
    - name: combined-cyc2008
      networks: [pronet, krogan, string]
      gene_sets: cyc2008
      methods: *methods
    - name: menche-diseases
      networks: [menche]
      gene_sets: diseases
      methods: *methods
      folds: 5
      min_size: 20
      max_size: 1000
