"""The rows that the API, the console and the terminal show."""
