"""From results to an HTML page, figure files and table files. Nothing here computes a new result.

`results.ReportedResult` reads a result, `sections` turns it into findings, tables and figure
blocks, `page` renders those, and `figure_export` draws the figures.
"""
