"""The application and its main window: menus, pages, and the project's file."""
