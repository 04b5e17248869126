"""The pages of `outplay serve`. They need the extra `web`."""
