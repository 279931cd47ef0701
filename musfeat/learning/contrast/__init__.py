"""What differs between classes, or changes with a number, with the group as the unit."""
