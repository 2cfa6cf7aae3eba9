"""What leaves qboard: figures, tables, animations and worksheets."""
