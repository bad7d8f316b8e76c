"""A lab's known seals, in the forms that it keeps them."""
