"""The models that Duet downloads and runs itself."""
