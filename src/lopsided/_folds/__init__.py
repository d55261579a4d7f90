"""Which rows belong together, and the folds that keep them so."""
