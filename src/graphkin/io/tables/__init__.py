"""Reads any delimited text, workbook or DataFrame as a table.

`files` decompresses and decodes, `cells` splits lines, `table` finds the title and header,
`profile` classifies columns, and `columns` parses them. `layout` holds the user's overrides.
"""
