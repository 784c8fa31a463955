"""What befalls work before and after its scheduler, whichever queue it is in."""
