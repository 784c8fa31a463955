"""Work that is in no queue."""
