"""The log, the library of stories, and the one loop that advances a story."""
