"""What every layer shares: a world as data, the loop's records, and reading and writing files."""
