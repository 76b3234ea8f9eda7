"""Each analysis's options, declared once. Nothing here imports a numerical library."""
