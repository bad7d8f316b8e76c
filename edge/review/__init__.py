"""What people decide about the models' proposals. Every decision can be undone."""
