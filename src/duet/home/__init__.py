"""The user's own files: where they are, the settings, and safe ways to write."""
