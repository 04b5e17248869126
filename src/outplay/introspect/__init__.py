"""Looking into Python objects: what they reach, their copies and their digests."""
