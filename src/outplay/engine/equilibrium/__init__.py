"""Equilibria of games with secrets or joint steps, by counterfactual regret minimisation."""
