"""The model and the bot, as answerers of an Ask."""
