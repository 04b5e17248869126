"""A study's findings as sentences, tables, plots and a report."""
