"""The works that a methods paragraph may cite: their in-text citations and full entries."""

from graphkin.clustering.methods import METHODS as CLUSTERING
from graphkin.options.methods import Reference
from graphkin.ranking.methods import METHODS as RANKING

_METHODS = {**RANKING.methods, **CLUSTERING.methods}
# A method's citation is keyed by the method's name.
REFERENCES = {name: method.citation for name, method in _METHODS.items() if method.citation} | {
    "basu": Reference(
        "Basu et al. 2002",
        "Basu S, Banerjee A, Mooney RJ (2002). Semi-supervised clustering by seeding. "
        "Proceedings of the 19th International Conference on Machine Learning, 19–26.",
    ),
    "benjamini": Reference(
        "Benjamini and Hochberg 1995",
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
        "powerful approach to multiple testing. Journal of the Royal Statistical Society B "
        "57:289–300.",
    ),
    "gavin": Reference(
        "Gavin et al. 2002",
        "Gavin AC et al. (2002). Functional organization of the yeast proteome by systematic "
        "analysis of protein complexes. Nature 415:141–147.",
    ),
    "ho": Reference(
        "Ho et al. 2002",
        "Ho Y et al. (2002). Systematic identification of protein complexes in Saccharomyces "
        "cerevisiae by mass spectrometry. Nature 415:180–183.",
    ),
    "hubert": Reference(
        "Hubert and Arabie 1985",
        "Hubert L, Arabie P (1985). Comparing partitions. Journal of Classification 2:193–218.",
    ),
    "ito": Reference(
        "Ito et al. 2001",
        "Ito T et al. (2001). A comprehensive two-hybrid analysis to explore the yeast protein "
        "interactome. Proceedings of the National Academy of Sciences 98:4569–4574.",
    ),
    "khan": Reference(
        "Khan et al. 2001",
        "Khan J et al. (2001). Classification and diagnostic prediction of cancers using gene "
        "expression profiling and artificial neural networks. Nature Medicine 7:673–679.",
    ),
    "monti": Reference(
        "Monti et al. 2003",
        "Monti S, Tamayo P, Mesirov J, Golub T (2003). Consensus clustering: a resampling-based "
        "method for class discovery and visualization of gene expression microarray data. "
        "Machine Learning 52:91–118.",
    ),
    "uetz": Reference(
        "Uetz et al. 2000",
        "Uetz P et al. (2000). A comprehensive analysis of protein-protein interactions in "
        "Saccharomyces cerevisiae. Nature 403:623–627.",
    ),
}

# By method or baseline: its description, and its key in REFERENCES if it has one.
METHOD_DESCRIPTIONS = {
    **{name: (method.phrase, name if method.citation else "") for name, method in _METHODS.items()},
    "seeded-k-means": ("k-means started from the labelled samples", "basu"),
    "cop-k-means": ("k-means that keeps the constraints", "guided-walk"),
}
# The symbols of the settings that a methods paragraph states.
SETTING_SYMBOLS = {
    name: setting.symbol or name
    for name, setting in (RANKING.settings | CLUSTERING.settings).items()
    if setting.symbol or setting.grid
}
