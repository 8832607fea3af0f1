"""Figure descriptions on the screen."""
