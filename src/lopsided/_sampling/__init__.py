"""What all samplers share: the base class, `sampling_strategy`, and the choice of a search."""
