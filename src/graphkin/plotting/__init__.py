"""Figures from arrays and tables in memory. Nothing here reads or writes a file.

Call a `plot_*` function inside `style.use_style()`, and pass its figure to `rendering`.
"""
