# The offline example: real tumours and a simulated interactome. Paths are relative to the folder
# that you run in. Put your own files in place of these, and delete the entries that you do not need.
title: The offline example
seed: 0

networks:
  - name: simulated
    title: simulated interactome
    file: built:interactome  # or your own edge table, or string:4932
    # threshold: 0.4         # leave out edges that weigh less

gene_sets:
  - name: planted
    title: planted complexes
    file: built:complexes  # or your own GMT file

datasets:
  - name: srbct
    title: SRBCT tumours
    file: resources/example/srbct.tsv.gz  # genes in rows
    classes: resources/example/srbct_classes.tsv  # only the stability rows need these

ranking:
  queries:  # which other genes belong with these?
    - name: biomarkers
      title: IGF2, FGFR4 and SGCA, three markers of rhabdomyosarcoma
      dataset: srbct  # ranks on its co-expression network
      names: resources/example/srbct_genes.tsv
      genes: ["296448", "784224", "796258"]  # their IMAGE clone numbers
    - name: complex
      title: half of a planted complex (SIM0001 to SIM0008)
      networks: [simulated]
      genes: [SIM0001, SIM0002, SIM0003, SIM0004]
      # genes_file: deseq2.csv     # or a result table, in place of genes
      # annotations: reactome.gmt  # sets to name its functions by
  p: [1.5, 2.0]
  mu: 1
  restart: [0.7]
  benchmarks:  # which method best finds the hidden members of known sets?
    - name: simulated
      networks: [simulated]
      gene_sets: planted
      methods: [kinship, p-laplacian, random-walk]

clustering:
  runs: 100  # resamples behind each figure of trust
  analyses:  # how do the samples group?
    - name: tumours
      dataset: srbct
      labels: resources/example/srbct_known.tsv  # two samples of each class
      names: resources/example/srbct_genes.tsv  # what to call the markers
      # k: 4  # chosen from the data unless set
  draws: 1  # of the constrained samples; the paper's study takes 10
  stability:  # do resamples agree?
    - dataset: srbct
      methods: [semigraster, guided-walk]
      runs: 20
      noise_draws: 1
      rows:
        - {cut: 10, constrained: 0}
        - {cut: 10, constrained: 10}
