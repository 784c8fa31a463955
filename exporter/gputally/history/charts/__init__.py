"""The figures behind the console's charts: means over equal steps of a period."""
