"""The figures that the two papers print. They are shown beside ours and never enter a method."""

# Tran, Tran and Trang, Table 1. The paper numbers its three complexes 1, 2 and 4.
COMPLEXES = {
    "1": ("YDR148C", "YFL018C", "YIL125W"),
    "2": ("YBR126C", "YDR074W", "YML100W", "YMR261C"),
    "4": ("YBR195C", "YML102W", "YPR018W"),
}
PRONET_PROTEINS, PRONET_EDGES = 3112, 25113

# Tran, Tran and Trang, Table 2: by p, the percentage of held-out genes within each top k.
TOP_K = (1, 5, 10, 20)
ACCURACY = {
    1.0: (10, 60, 90, 100),
    1.1: (10, 60, 90, 100),
    1.2: (20, 70, 100, 100),
    1.3: (30, 70, 100, 100),
    1.4: (30, 80, 100, 100),
    1.5: (30, 80, 100, 100),
    1.6: (30, 80, 100, 100),
    1.7: (30, 80, 100, 100),
    1.8: (40, 80, 100, 100),
    1.9: (40, 80, 100, 100),
    2.0: (40, 70, 100, 100),
}

# Kraus, Palm and Kestler, Table 1: by data set, % cut and % constrained, the median, mean and
# maximum of the constrained Rand index.
STABILITY = {
    ("triangle", 1, 0): (0.95, 0.95, 1.00),
    ("triangle", 1, 1): (1.00, 1.00, 1.00),
    ("triangle", 10, 0): (0.89, 0.76, 1.00),
    ("triangle", 10, 1): (1.00, 0.83, 1.00),
    ("triangle", 10, 20): (1.00, 0.83, 1.00),
    ("srbct", 1, 0): (0.68, 0.69, 1.00),
    ("srbct", 1, 10): (0.70, 0.74, 1.00),
    ("srbct", 10, 0): (0.66, 0.69, 1.00),
    ("srbct", 10, 10): (0.70, 0.73, 1.00),
}

# How the report knows the study's own data: the files that the study builds with its seed of 1, and
# the example's copy of the tumours.
CHECKSUMS = {
    "3bd3fe3e3e48063d1568f9e26f790270cc6c9d3c6c33e0ce1dc91230bce30210": "pronet",
    "f5084b72fdb646f8331c607601a666dedf9ea39dd755cd139f20f31928f72514": "triangle",
    "82728780719cce9980122f6b532266d3270c582a97b45a21b3fc0e34ace1321d": "srbct",
    "9d4a57760ae32ac7be3cefdb3b54a80c78a1cffa4ae1487502b8044a3302c730": "srbct",
}
