"""A request in, a clean reply out. Knows nothing of stories, templates or characters."""
