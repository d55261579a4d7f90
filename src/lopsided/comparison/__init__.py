"""Find by experiment which treatment helps, and end in a decision and a model."""
