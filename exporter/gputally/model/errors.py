class UserError(Exception):
    """A problem that the user can mend. Its message is shown alone, with no traceback."""
