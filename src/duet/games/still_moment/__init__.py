"""A Still Moment in Nature."""
