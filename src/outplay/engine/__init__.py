"""The depth-first searches and the solver, written once against the table of functions."""
