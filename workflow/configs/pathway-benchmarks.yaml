# Kinship against label propagation on pathways and GO, with a fifth of each set hidden.
title: Pathways and GO; only the weighing of several networks was tuned on these
results: results/pathway-benchmarks
seed: 0

networks:
  - {name: hein, title: Hein 2015, file: "catalogue:Hein-2015.txt"}
  - {name: coessential, title: co-essentiality, file: "catalogue:co-essential.tsv"}
  - {name: humannet, title: HumanNet, file: "catalogue:HumanNet90_Symbol.txt"}
  - name: huri
    title: HuRI
    file: catalogue:HuRI_table9.txt
    names: catalogue:Homo_sapiens.gene_info.2020.gz
  - {name: costanzo, title: Costanzo 2016, file: "catalogue:Costanzo-2016.txt"}
  - {name: hu, title: Hu 2007, file: "catalogue:Hu-2007.txt"}

gene_sets:
  - {name: reactome, title: Reactome, file: "catalogue:ReactomePathways.gmt"}
  - {name: go, title: GO, file: "catalogue:71242.S_cerevisiae_ATCC_204508.goa.gz"}

ranking:
  benchmarks:
    - &benchmark
      name: hein-reactome
      networks: [hein]
      gene_sets: reactome
      methods: [kinship, label-propagation]  # logistic-adjacency would add an hour or more
      folds: 5
      min_size: 10
      max_size: 200
    - {<<: *benchmark, name: coessential-reactome, networks: [coessential]}
    - {<<: *benchmark, name: humannet-reactome, networks: [humannet]}
    - {<<: *benchmark, name: huri-reactome, networks: [huri]}
    - {<<: *benchmark, name: human-reactome, networks: [hein, coessential, humannet, huri]}
    - {<<: *benchmark, name: costanzo-go, networks: [costanzo], gene_sets: go}
    - {<<: *benchmark, name: hu-go, networks: [hu], gene_sets: go}
