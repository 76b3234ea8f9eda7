# The default clustering method against the baselines, given the same few labels.
title: Clustering benchmarks, on the cohorts that guided-walk was developed on
results: results/clustering-benchmarks
seed: 1

datasets:
  - {name: srbct, file: "built:srbct", classes: "built:srbct-classes"}
  - {name: colorectal, file: "built:colorectal", classes: "built:colorectal-classes"}
  - {name: tissues, file: "built:tissues", classes: "built:tissues-classes"}
  - {name: cell-lines, file: "built:cell-lines", classes: "built:cell-lines-classes"}
  - {name: airway, file: "catalogue:airway_rawcounts.csv", classes: "catalogue:airway_metadata.csv", label_column: dex}
  - {name: bottomly, file: &bottomly "catalogue:bottomly_eset.RData", classes: *bottomly, label_column: strain}
  - {name: cortex, file: &cortex "catalogue:gtex_cortex_SE.rda", classes: *cortex, label_column: class}
  - {name: encode, file: "catalogue:encode_rawCounts.RData", classes: "catalogue:encode_datasets.RData", label_column: tissue}
  - name: hnsc
    file: &hnsc "catalogue:HNSC_htseq_raw_counts_toy_AEvsG2.rda"
    classes: *hnsc
    label_column: patient.neoplasm_histologic_grade
  - name: metastases
    file: "catalogue:SRP029880.raw_counts.tsv"
    classes: "catalogue:SRP029880.colData.tsv"
    label_column: group
  - {name: leukemia, file: "catalogue:Leukemia_hgu95av2.gct", classes: "catalogue:Leukemia.cls"}
  - {name: alon, file: &alon "catalogue:alon.RData", classes: *alon}
  - {name: christensen, file: &christensen "catalogue:christensen.RData", classes: *christensen}
  - {name: lymphoma, file: &lymphoma "catalogue:lymphoma.RData", classes: *lymphoma}
  - {name: pomeroy, file: &pomeroy "catalogue:pomeroy.RData", classes: *pomeroy}
  - {name: su, file: &su "catalogue:su.RData", classes: *su}
  - {name: bittner, file: &bittner "catalogue:bittner-2000_database.txt", classes: *bittner}
  - {name: chen, file: &chen "catalogue:chen-2002_database.txt", classes: *chen}
  - {name: liang, file: &liang "catalogue:liang-2005_database.txt", classes: *liang}
  - {name: tomlins, file: &tomlins "catalogue:tomlins-2006_database.txt", classes: *tomlins}
  - {name: yeoh, file: &yeoh "catalogue:yeoh-2002-v2_database.txt", classes: *yeoh}
  # The model of confidence was not fitted to the rest.
  - {name: ovarian, file: "built:ovarian", classes: "built:ovarian-classes"}
  - {name: breast, file: &breast "catalogue:TCGA.BRCA25.rda", classes: *breast, label_column: pam50}
  - {name: yan, file: &yan "catalogue:yan.rda", classes: *yan, label_column: cell_type1}
  - name: zebrafish
    file: &zebrafish "catalogue:zebrafish_htseq_raw_counts_eSet.rda"
    classes: *zebrafish
    label_column: Group
  - {name: golub, file: &golub "catalogue:golub.RData", classes: *golub}
  - {name: nakayama, file: &nakayama "catalogue:nakayama.RData", classes: *nakayama}
  - {name: sorlie, file: &sorlie "catalogue:sorlie.RData", classes: *sorlie}
  - {name: alizadeh, file: &alizadeh "catalogue:alizadeh-2000-v1_database.txt", classes: *alizadeh}
  - {name: lapointe, file: &lapointe "catalogue:lapointe-2004-v2_database.txt", classes: *lapointe}
  - {name: brain, file: &brain "catalogue:pomeroy-2002-v2_database.txt", classes: *brain}

clustering:
  labelled: [0, 10, 20]
  draws: 10
  choose_k: true
  comparisons:
    - srbct
    - colorectal
    - tissues
    - cell-lines
    - airway
    - bottomly
    - cortex
    - encode
    - hnsc
    - metastases
    - leukemia
    - alon
    - christensen
    - lymphoma
    - pomeroy
    - su
    - bittner
    - chen
    - liang
    - tomlins
    - yeoh
    - ovarian
    - breast
    - yan
    - zebrafish
    - golub
    - nakayama
    - sorlie
    - alizadeh
    - lapointe
    - brain
