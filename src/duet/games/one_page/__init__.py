"""One Page Game."""
