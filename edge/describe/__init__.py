"""Second analysis stage: HardNet descriptors of a seal's own pixels."""
