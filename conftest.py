from hypothesis import settings

# Seeded, and with no deadline: a first example may wait for a kernel to compile.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
