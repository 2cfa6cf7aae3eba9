"""Files that go in and out: saved runs and tables."""
