"""Earlier versions of the format, brought up to date as plain data. Nothing here imports the rest of ggmdesk."""
