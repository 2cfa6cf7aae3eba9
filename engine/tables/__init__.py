"""Tables in and out: steps and Q tables, as CSV, workbooks and LaTeX."""
