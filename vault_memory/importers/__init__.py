"""Moving in from other tools. Each source is read into a `Haul`, and `landing` puts any haul in the vault."""
