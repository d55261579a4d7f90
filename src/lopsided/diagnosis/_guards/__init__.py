"""Before any candidate runs, find what would make an honest experiment promise too much.

`checks` takes out leaks, and finds subjects and time. Such structure is found without a model, by
`_folds` and the diagnosis; the model in `_quick` then says whether it matters.
"""
