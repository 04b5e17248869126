"""The searches, each written once against the table of functions."""
