"""The table in a browser. Pages are made here, and a little JavaScript puts them in place."""
