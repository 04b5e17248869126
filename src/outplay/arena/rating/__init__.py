"""Turning games into results: scores, Elo, Bradley-Terry ratings and the SPRT."""
