"""The page that says what was found."""
