"""What a page can be about. Each subject is a class that takes from the run what its painter will need."""
