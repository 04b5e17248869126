"""Tables, and pictures as SVG, PNG and PDF. Knows nothing of games."""
