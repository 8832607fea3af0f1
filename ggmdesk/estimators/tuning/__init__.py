"""The rules that pick a penalty from a method's grid, a file for each. `rules.py` lists them."""
