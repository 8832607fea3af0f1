"""How samples depart from independent draws of one distribution. Every matrix here is samples × genes."""
