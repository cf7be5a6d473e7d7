"""The terminal and the browser, over one shared session."""
