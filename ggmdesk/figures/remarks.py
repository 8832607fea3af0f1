"""What the renderer can have to say about a figure."""

NO_FONT = "No installed font has some of the characters, which show as boxes. Install one, such as Noto Sans CJK."
