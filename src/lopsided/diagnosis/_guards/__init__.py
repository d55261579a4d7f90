"""Before any candidate runs, find what would make an honest experiment promise too much.

`rows` sets aside what is no real case. `checks` then takes out leaks, and finds subjects and time.
Structure is found without a model (`_folds`, the diagnosis), and `quick` says whether it matters.
"""
