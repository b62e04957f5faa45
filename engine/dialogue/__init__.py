"""A consultation as lines in and events out, for any front end. Nothing here prints or knows of a screen."""
