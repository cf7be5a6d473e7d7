"""The application: all that the terminal, the page and `generate` do, apart from drawing."""
